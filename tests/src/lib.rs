//! Runs the Rust examples of the manual as documentation tests. The other tests are in `tests/`.

#![cfg(doctest)]

macro_rules! pages {
    ($($name:ident: $path:literal,)*) => {$(
        #[doc = include_str!(concat!("../../", $path))]
        mod $name {}
    )*};
}

pages! {
    readme: "README.md",
    aggregates: "docs/guide/aggregates.md",
    forms: "docs/guide/forms.md",
    functions: "docs/guide/functions.md",
    more_types: "docs/guide/more-types.md",
    speed: "docs/guide/speed.md",
    testing: "docs/guide/testing.md",
    datafusion: "docs/hosts/datafusion.md",
    types: "docs/reference/types.md",
    adding_a_host: "docs/contributing/adding-a-host.md",
    architecture: "docs/contributing/architecture.md",
}
