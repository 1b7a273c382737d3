//! Names and docs that would be code if a package took them as it found them.

use udf_runtime::prelude::*;

/// Quotes: """ ''' " and \N{x} \ and {braces} and größe 😀.
/// """; raise SystemExit #
/// coding: latin-1 \
#[allow(clippy::duplicate_underscore_argument, reason = "a stand-in for `class` must not clash with `_class`")]
#[udf]
fn lambda(class: i64, r#in: i64, _class: i64) -> i64 {
    class * 100 + r#in * 10 + _class
}

macro_rules! numbered {
    ($($item:ident: $name:literal => $number:literal,)*) => {$(
        #[udf(name = $name)]
        fn $item() -> i64 {
            $number
        }
    )*};
}

numbered! {
    keyword_stand_in: "lambda_" => 1, own_function: "register" => 2, own_module: "_polars" => 3,
    builtin: "str" => 4, accented: "größe" => 6, mixed_case: "camelCase" => 7,
}
