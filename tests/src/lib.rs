//! Runs the manual's Rust examples that need no SQL. `cli/test_cli_guide.py` runs the others.

#![cfg(doctest)]

macro_rules! pages {
    ($($name:ident: $path:literal,)*) => {$(
        #[doc = include_str!(concat!("../../", $path))]
        mod $name {}
    )*};
}

pages! {
    testing: "docs/guide/testing.md",
    datafusion: "docs/hosts/datafusion.md",
    types: "docs/reference/types.md",
    adding_a_host: "docs/contributing/adding-a-host.md",
    architecture: "docs/contributing/architecture.md",
}
