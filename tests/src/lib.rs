//! Runs the Rust examples of the manual as documentation tests. The other tests are in `tests/`.

#![cfg(doctest)]

macro_rules! pages {
    ($($page:ident)*) => {$(
        #[doc = include_str!(concat!("../../docs/", stringify!($page), ".md"))]
        mod $page {}
    )*};
}

pages!(aggregates architecture datafusion forms functions hosts speed testing types);

#[doc = include_str!("../../docs/more-types.md")]
mod more_types {}

#[doc = include_str!("../../README.md")]
mod readme {}
