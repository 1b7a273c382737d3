//! Damaged declarations get code or an error, and never a panic.

use proc_macro2::{Group, TokenStream, TokenTree};
use quote::ToTokens;
use udf_fuzz::Rng;

/// Each item with its options as the first attribute.
const DECLARATIONS: &str = r##"
    #[udf(name = "a", namespace = "b", volatile, exact)] fn r#match<'a>(r#in: &'a str, (a, _): (i8, i8)) -> &'a str {}
    #[udf(for T in [i32, Vec<&'static str>], for U in [f64])] fn square<T: Number, U>(x: T, y: U) -> Result<T, E> {}
    #[udf(overload(chararray, {(a:int)}, [long], int...) => a::B<i8>("x", -1), overload() => C)]
    #[udf(overload(bigdecimal(10, -2), datetime(us, "UTC"), (a: any, é: null)) => D)] struct Table;
    #[udf(overload(chararray) => Size, unlisted)] pub fn size(text: &str, out: &mut StrWriter) {}
    #[udf(output = "t:(word:chararray,num:long)", table)] fn words(text: &str) -> impl Iterator<Item = &str> {}
    #[udf(output = same_as(at), name = "", name = "9.é\0")] async unsafe fn day<const N: usize>(at: Timestamp) {}
    #[udf(factory("any,long..."), aggregate)] fn by_hand(contract: &Contract) -> Result<Completed> {}
    #[udf(unlisted)] impl Matches {
        fn new(contract: &Contract, pattern: Option<&str>) -> Result<Self> {}
        fn output(&self) -> Type {}
        fn eval(&self, text: &str, rest: Rest<Any>) -> bool {}
    }
    #[udf(aggregate, for T in [i64])] impl<T: Number> Mean<T> where T: Copy {
        fn reset(&self) -> S {}
        fn update(&self, state: &mut S, x: T) {}
        fn retract(state: &mut S, x: T) {}
        fn merge(state: &mut S, other: &S) {}
        fn finish(state: &S, out: &mut BytesWriter) -> Option<()> {}
        fn save(state: &S) -> Vec<u8> {}
        fn load(bytes: &[u8]) -> Result<S> {}
        fn size(state: &S) -> usize {}
        fn partial(&self) -> Schema {}
    }
    #[udf(table)] impl Pieces { #[cfg(unix)] fn eval(mut self) {} const N: u8 = 0; }
    #[udf()] struct Point<'a, T> { r#x: T, _y: &'a str }
    #[udf()] enum Kind { A(i8) }
"##;

fn all_tokens(tokens: TokenStream, found: &mut Vec<TokenTree>) {
    for token in tokens {
        if let TokenTree::Group(group) = &token {
            all_tokens(group.stream(), found);
        }
        found.push(token);
    }
}

/// Damages one level: this one, or one inside it.
fn damaged(tokens: TokenStream, stock: &[TokenTree], rng: &mut Rng) -> TokenStream {
    let mut tokens: Vec<TokenTree> = tokens.into_iter().collect();
    let groups =
        tokens.iter_mut().filter_map(|token| if let TokenTree::Group(group) = token { Some(group) } else { None });
    match rng.choice(groups.collect::<Vec<_>>()).filter(|_| rng.bool()) {
        Some(group) => *group = Group::new(group.delimiter(), damaged(group.stream(), stock, rng)),
        None => udf_fuzz::damage(&mut tokens, stock, rng),
    }
    tokens.into_iter().collect()
}

#[test]
fn damaged_declarations_expand_or_are_refused() {
    let (mut rng, mut stock, mut outcomes) = (udf_fuzz::rng(), Vec::new(), [0; 2]);
    all_tokens(DECLARATIONS.parse().unwrap(), &mut stock);
    let items = syn::parse_file(DECLARATIONS).unwrap().items;
    for _ in 0..1500 {
        let mut tokens = items[rng.usize(..items.len())].to_token_stream().into_iter();
        let Some(TokenTree::Group(attribute)) = tokens.nth(1) else { unreachable!() };
        let Some(TokenTree::Group(options)) = attribute.stream().into_iter().nth(1) else { unreachable!() };
        let mut parts = [options.stream(), tokens.collect()];
        for _ in 0..rng.usize(1..3) {
            let part = &mut parts[rng.usize(..2)];
            *part = damaged(part.clone(), &stock, &mut rng);
        }
        let [options, item] = parts;
        if syn::parse2::<syn::Item>(item.clone()).is_err() {
            continue;
        }
        let shown = format!("#[udf({options})] {item}");
        let expanded = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
            let record = syn::parse2(item.clone()).and_then(|item| crate::record::derive(&item));
            TokenStream::from_iter([crate::annotated(options, item), record.unwrap_or_default()])
        }));
        let expanded = expanded.unwrap_or_else(|_| panic!("the macro panicked on {shown}"));
        outcomes[usize::from(expanded.to_string().contains("compile_error"))] += 1;
        if let Err(error) = syn::parse2::<syn::File>(expanded) {
            panic!("the expansion of {shown} is not Rust: {error}");
        }
    }
    assert!(outcomes.iter().all(|count| *count > 30), "the inputs must try both outcomes: {outcomes:?}");
}
