//! The macros of udf. Use them through `udf-runtime`, which re-exports them.
//!
//! The phases are `attribute` (parse), `model` (lower), `check` and `expand`. The macros read shape; rustc reads types.

mod attribute;
mod check;
mod conditional;
mod errors;
mod expand;
#[cfg(test)]
mod fuzz;
mod key;
mod members;
mod model;
mod record;
mod runtime;
mod variants;

use proc_macro::TokenStream;
use proc_macro2::TokenStream as Tokens;
use quote::quote;

/// Makes a function, an `impl` block or a table of overloads callable from SQL.
///
/// | option | meaning |
/// |---|---|
/// | `aggregate`, `table` | the kind of function, if not a scalar |
/// | `name = ".."`, `namespace = ".."` | in place of the item's name in snake case, and the crate's |
/// | `for T in [i32, i64]` | one kernel for each listed type |
/// | `overload(int, int) => Target(args)` | on a struct, a row of its table; on a function, makes it that target |
/// | `unlisted` | only a target, with no name of its own |
/// | `output = "a:int,b:long"`, `output = same_as(x)` | names or completes the result's type |
/// | `volatile` | results are never folded or shared |
/// | `exact` | no lossy widening and no parsing |
/// | `ordered` | an aggregate takes its rows in the call's order, may leave out `merge`, and gains the form `_by` |
/// | `storable` | an aggregate gains the forms `_state`, `_merge` and `_merge_state` |
/// | `default = 4`, on a parameter | what it is when a call leaves it out |
/// | `batch = 500` | the function takes a slice of at most this many rows for each parameter |
/// | `concurrency = 16` | the most calls of an `async fn` in flight, in place of 8 |
/// | `secret` | messages leave the arguments out |
/// | `innocuous` | SQLite may call it from a schema that it does not trust |
/// | `check(skip)`, `check(tolerance = 0.05)` | what the tester does with it |
/// | `factory("any,long")` | the function is a `fn(&Contract) -> Result<Completed>` written by hand |
///
/// An `impl` block has `eval`, or for an aggregate `update`, `merge` and `finish`. It may add `new` and `output`; an
/// aggregate may also add `reset`, `retract`, `size`, `partial`, and `save` with `load`.
#[proc_macro_attribute]
pub fn udf(options: TokenStream, item: TokenStream) -> TokenStream {
    annotated(options.into(), item.into()).into()
}

fn annotated(options: Tokens, item: Tokens) -> Tokens {
    let mut item = match syn::parse2::<syn::Item>(item.clone()) {
        Ok(item) => item,
        // The compiler's own message for bad syntax is the better one.
        Err(_) => return item,
    };
    if let Some(variants) = conditional::split(&options, &item) {
        return variants;
    }
    let generated = attribute::Options::gather(options, &mut item).and_then(|options| {
        let model = model::lower(options, &item)?;
        Ok(match check::check(&model) {
            Ok(()) => expand::expand(&model),
            Err(errors) => expand::refused(&model, errors.into_compile_error()),
        })
    });
    // The item is emitted even when it is refused, so that one mistake gives one error.
    let generated = generated.unwrap_or_else(syn::Error::into_compile_error);
    expand::inline_row_methods(&mut item);
    quote!(#item #generated)
}

/// Makes a struct a tuple type with named fields, usable as an argument, a result or an aggregate's state.
///
/// On a field, `#[record(rename = "..")]` gives it another name in SQL. `#[record(skip)]` leaves it out, and fills it with
/// its `Default` whenever the struct is read, as a state is when it moves between threads.
#[proc_macro_derive(Record, attributes(record))]
pub fn record(item: TokenStream) -> TokenStream {
    syn::parse(item).and_then(|item| record::derive(&item)).unwrap_or_else(syn::Error::into_compile_error).into()
}

/// Makes an enum of unit variants an argument, a result or an aggregate's state. SQL sees the variants' names.
///
/// On a variant, `#[variant(rename = "..")]` gives it another name there.
#[proc_macro_derive(Enum, attributes(variant))]
pub fn enumeration(item: TokenStream) -> TokenStream {
    syn::parse(item).and_then(|item| variants::derive(&item)).unwrap_or_else(syn::Error::into_compile_error).into()
}
