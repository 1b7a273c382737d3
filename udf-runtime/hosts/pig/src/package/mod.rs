//! Packages a library for Pig: a jar with a class for each function, and a script that registers it.

mod jars;

use std::path::Path;

use anyhow::Result;
use udf_jvm::java_sources;
use udf_jvm::package::{Javac, Source, jar};
use udf_package::{Built, Dist};
use udf_runtime::{Function, FunctionKind, HostNames};

const SOURCES: &[Source<'_>] = java_sources!("java": AggregateFunction Call Function Group Misfit
    Overloads Request ScalarFunction Shape Site TableFunction Values);

pub fn write(built: &Built, dist: &mut Dist) -> Result<Vec<String>> {
    let name = &built.name;
    let (jar_name, script_name) = (format!("{name}-pig.jar"), format!("{name}.pig"));
    let leave_out = |why: &str| Ok(vec![format!("Pig: left out, since {why}")]);
    dist.outdate(&jar_name);
    dist.outdate(&script_name);
    if !built.exports(&format!("udf_pig_v1_{name}")) {
        return leave_out(&format!("the library has no `udf_pig::export!({name});` of this release"));
    }
    // Looking for the jars starts no program, so a build without Pig loses no time.
    let (folders, javac) = match jars::find().and_then(|folders| Ok((folders, Javac::find()?))) {
        Ok(tools) => tools,
        Err(missing) => return leave_out(&missing),
    };
    let (functions, unnamed): (Vec<_>, Vec<_>) =
        built.registry.host_names(|_| true).into_iter().partition(|host| is_identifier(&host.names[0]));
    let classes = functions.iter().map(|host| (host.names[0].as_str(), class(&host.names[0], &host.function)));
    let sources = SOURCES.iter().map(|&(class, text)| (class, text.to_owned())).chain(classes);
    let files = match javac.compile(name, sources, &folders)? {
        Ok(files) => files,
        Err(errors) => return leave_out(&format!("`javac` failed; it takes JDK 17 and Pig 0.18:\n  {errors}")),
    };
    let jar_path = dist.add(jar_name, jar(built, files)?);
    let script_path = dist.add(script_name, script(&jar_path, &functions).into_bytes());

    let mut lines = vec![format!("Pig: IMPORT {};", quoted(&script_path))];
    let left_out = |host: &HostNames| format!("  {} is left out, since Pig's names are ASCII words", host.function);
    lines.extend(unnamed.iter().map(left_out));
    Ok(lines)
}

fn is_identifier(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
}

/// It is in no package, so that Pig finds it by its SQL name, both in a call and in a DEFINE.
fn class(name: &str, function: &Function) -> String {
    let declared = |modifiers: &str, name: &str, base: &str, inside: &str| {
        format!(
            "{modifiers} class {name} extends udf.library.{base} {{\n\
             public {name}() {{}}\npublic {name}(String... constants) {{ super(constants); }}\n{inside}}}\n"
        )
    };
    let stage = |stage: &str| declared("public static final", stage, &format!("AggregateFunction.{stage}Stage"), "");
    let (base, inside) = match function.kind() {
        FunctionKind::Aggregate => ("AggregateFunction", ["Initial", "Intermed", "Final"].map(stage).concat()),
        FunctionKind::Table => ("TableFunction", String::new()),
        _ => ("ScalarFunction", String::new()),
    };
    let annotation = if function.is_volatile() { "@org.apache.pig.builtin.Nondeterministic " } else { "" };
    declared(&format!("{annotation}public final"), name, base, &inside)
}

fn script(jar: &Path, functions: &[HostNames]) -> String {
    let listed =
        functions.iter().filter(|host| !host.function.is_try()).map(|host| format!("--   {}\n", host.names[0]));
    format!("REGISTER {};\n\n-- That defines:\n{}", quoted(jar), listed.collect::<String>())
}

/// A dollar would start one of Pig's parameters.
fn quoted(path: &Path) -> String {
    let path = path.strip_prefix(".").unwrap_or(path).to_string_lossy();
    format!("'{}'", path.replace('\\', "\\\\").replace('\'', "\\'").replace('$', "\\$"))
}
