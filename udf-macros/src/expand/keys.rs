//! The rows of an entry's table, and their checks against their targets.

use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};
use syn::{Expr, ExprLit, ExprUnary, Lit, UnOp};

use super::instance::compact;
use super::{constant_check, function_kind, shapes};
use crate::attribute::Overload;
use crate::model::{Kind, Model};
use crate::runtime::{Extent, Runtime};

/// The row of an item that has no keys: its own parameters say what it takes.
pub fn own(model: &Model<'_>, rt: &Runtime, definitions: &Ident) -> TokenStream {
    let implementation = compact(&model.ident);
    let own = quote!(#rt::Listing::own(#implementation, #definitions));
    let Some(signature) = model.factory.as_ref().map(|signature| written(rt, signature)) else { return own };
    quote!(#rt::Listing { signature: #signature, ..#own })
}

fn written(rt: &Runtime, signature: &udf_schema::Signature) -> TokenStream {
    let (text, shapes) = (signature.to_string(), shapes::parameters(rt, signature, false));
    quote!(::core::option::Option::Some((#text, #shapes)))
}

fn definitions(rt: &Runtime, overload: &Overload) -> TokenStream {
    let (target, at) = (&overload.target, Extent::of(&overload.target));
    let target_trait = rt.path(at, "Target");
    quote_spanned!(at.0=> <#target as #target_trait>::DEFINITIONS)
}

/// `overload(..) => Target(..)`. Its checks are added to `checks`.
pub fn listed(model: &Model<'_>, rt: &Runtime, overload: &Overload, checks: &mut TokenStream) -> TokenStream {
    let Overload { key, target, arguments } = overload;
    let implementation = target.segments.last().map(|segment| compact(&segment.ident)).unwrap_or_default();
    let (name, definitions, count) = (compact(target), self::definitions(rt, overload), arguments.len());
    let shapes = shapes::parameters(rt, &key.signature, false);
    checks.extend(constant_check(
        rt,
        Extent(key.span, key.span),
        quote!(#rt::check::key(#shapes, #definitions, #name, #count)),
    ));

    let kind = match (model.kind, model.options.overloads.first()) {
        (Kind::Scalar, Some(first)) => {
            let first = self::definitions(rt, first);
            quote!(#first[0].kind)
        }
        (kind, _) => function_kind(rt, kind),
    };
    checks.extend(constant_check(rt, Extent::of(target), quote!(#rt::check::kind(#kind, #definitions, #name))));

    let supplied: Vec<TokenStream> = arguments.iter().map(|argument| supplied(rt, argument)).collect();
    for (position, (argument, supplied)) in arguments.iter().zip(&supplied).enumerate() {
        checks.extend(constant_check(
            rt,
            Extent::of(argument),
            quote!(#rt::check::supplied(&#supplied, #position, #definitions, #name)),
        ));
    }
    let signature = written(rt, &key.signature);
    quote!(#rt::Listing { signature: #signature, implementation: #implementation, target: #definitions, supplied: &[#(#supplied),*] })
}

pub fn supplied(rt: &Runtime, argument: &Expr) -> TokenStream {
    if matches!(argument, Expr::Path(path) if path.path.is_ident("None")) {
        return quote!(#rt::Supplied::NONE);
    }
    let (expression, integer) = match integer(argument) {
        Some(whole) => (quote!(#whole), quote!(::core::option::Option::Some(#whole))),
        None => (quote!(#argument), quote!(::core::option::Option::None)),
    };
    let (new, value) =
        (rt.path(Extent::of(argument), "Supplied"), rt.call(Extent::of(argument), "supplied_value", &expression));
    let Extent(first, last) = Extent::of(argument);
    let typed = quote_spanned!(first=> || #expression);
    quote_spanned!(last=> #new::new(#typed, #integer, || #value))
}

/// The value of an integer literal with no suffix, which takes the type of its parameter as it would in Rust.
fn integer(expression: &Expr) -> Option<i128> {
    match expression {
        Expr::Lit(ExprLit { lit: Lit::Int(literal), .. }) if literal.suffix().is_empty() => literal.base10_parse().ok(),
        Expr::Unary(ExprUnary { op: UnOp::Neg(_), expr, .. }) => integer(expr).map(|whole| -whole),
        Expr::Group(group) => integer(&group.expr),
        Expr::Call(call)
            if call.args.len() == 1 && matches!(&*call.func, Expr::Path(path) if path.path.is_ident("Some")) =>
        {
            integer(&call.args[0])
        }
        _ => None,
    }
}
