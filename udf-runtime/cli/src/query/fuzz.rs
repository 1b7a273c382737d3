//! `REGISTER` reads back what was written, and damaged statements are refused without a panic.

use udf_fuzz::Rng;

use super::register::{Code, Register};
use super::statements::{Action, Source, is_complete};

const STOCK: [&str; 24] = [
    "register", "using", "as", "select", "'", "\"", "`", "$$", "$a$", ";", " ", "\r\n", "\r", "\t", "--", "/*", "*/",
    ".", "\\", "\0", "’", "日本", "1e", "(",
];

/// Some text, and one way to write it.
fn name(rng: &mut Rng, plain: &[&str]) -> (String, String) {
    let odd: String = (0..rng.usize(1..4)).map(|_| STOCK[rng.usize(..STOCK.len())]).collect();
    match rng.choice(plain).filter(|_| rng.bool()) {
        Some(plain) => (plain.to_string(), plain.to_string()),
        None => (odd.clone(), format!("'{}'", odd.replace('\'', "''"))),
    }
}

fn statement(rng: &mut Rng) -> (Register, Vec<String>) {
    let (file, written) = name(
        rng,
        &["a.py", "../b/c-d.rb", "/é/v1.2/x_1.groovy", "2024/01.py", "udfs/as.py", "using.rb", "0x1F/1e5L.py"],
    );
    let engine = rng.bool().then(|| name(rng, &["jython", "org.apache.pig.scripting.jruby.JrubyScriptEngine"]));
    let namespace = rng.bool().then(|| name(rng, &["ns", "Select", "using", "as"]));
    let (code, written) = if engine.is_some() && rng.bool() {
        (Code::Inline(file.clone()), format!("$end${file}$end$"))
    } else {
        (Code::File(file), written)
    };
    let mut words = vec![rng.choice(["REGISTER", "register", "Register"]).unwrap().to_owned(), written];
    for (keyword, clause) in [("USING", &engine), ("as", &namespace)] {
        words.extend(clause.iter().flat_map(|(_, written)| [keyword.to_owned(), written.clone()]));
    }
    let gaps = [" ", "\n", "\r\n\t", " /* ; */ ", " -- as x;\n"];
    let parts = words.into_iter().flat_map(|word| [word, rng.choice(gaps).unwrap().to_owned()]).collect();
    (Register { code, engine: engine.map(|(name, _)| name), namespace: namespace.map(|(name, _)| name) }, parts)
}

#[test]
fn a_statement_reads_as_it_was_written() {
    let mut rng = udf_fuzz::rng();
    for _ in 0..2000 {
        let (written, parts) = statement(&mut rng);
        let source = Source { name: None, text: parts.concat() + ";" };
        let statements = source.parse().unwrap_or_else(|error| panic!("{:?}: {error}", source.text));
        let is_same =
            matches!(&statements[..], [only] if matches!(&only.action, Action::Register(read) if *read == written));
        assert!(is_same && is_complete(&source.text), "{:?}", source.text);
    }
}

#[test]
fn damaged_statements_are_read_or_refused_with_their_place() {
    let (mut rng, stock, mut refused) = (udf_fuzz::rng(), STOCK.map(String::from), 0);
    for _ in 0..3000 {
        let (_, mut parts) = statement(&mut rng);
        (0..rng.usize(1..4)).for_each(|_| udf_fuzz::damage(&mut parts, &stock, &mut rng));
        let source = Source { name: Some("a.sql".to_owned()), text: parts.concat() };
        if let Err(error) = source.parse() {
            assert!(error.to_string().contains("a.sql"), "{:?}: {error}", source.text);
            refused += 1;
        }
    }
    assert!((500..2900).contains(&refused), "the inputs must try both outcomes, but {refused} were refused");
}
