//! Parsed types, in the form that constant evaluation can compare with Rust types.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use udf_schema::{Signature, Type};

use crate::runtime::Runtime;

pub fn parameters(rt: &Runtime, signature: &Signature, takes_nulls: bool) -> TokenStream {
    let parameter = |ty: &Type| {
        let shape = shape(rt, ty);
        if takes_nulls { quote!(#rt::Shape::Nullable(&#shape)) } else { shape }
    };
    let rest = signature.rest().map(parameter).map(|shape| quote!(#rt::Shape::Rest(&#shape)));
    list(rt, signature.fixed().iter().map(parameter).chain(rest))
}

fn list(rt: &Runtime, shapes: impl DoubleEndedIterator<Item = TokenStream>) -> TokenStream {
    shapes.rev().fold(
        quote!(#rt::Shapes::NONE),
        |later, shape| quote!(#rt::Shapes(::core::option::Option::Some((&#shape, &#later)))),
    )
}

pub fn shape(rt: &Runtime, ty: &Type) -> TokenStream {
    // A kind or a refinement has the name of its variant of `Type`.
    let variant: String = format!("{ty:?}").chars().take_while(char::is_ascii_alphabetic).collect();
    let variant = format_ident!("{variant}");
    let refined = |details: TokenStream| {
        let storage = shape(rt, &ty.storage());
        quote!(#rt::Shape::Refined(&#storage, #rt::Refinement::#variant #details))
    };
    match ty {
        Type::Enum(labels) => refined(quote!((&[#(#labels),*]))),
        Type::Vector(_, Some(length)) => refined(quote!((::core::option::Option::Some(#length)))),
        Type::Vector(_, None) => refined(quote!((::core::option::Option::None))),
        _ if ty.is_refined() => refined(quote!()),
        Type::Tuple(schema) if !schema.fields().is_empty() => {
            let fields = list(rt, schema.fields().iter().map(|field| shape(rt, &field.ty)));
            quote!(#rt::Shape::Tuple(&[], #fields))
        }
        Type::Bag(_) | Type::Map(_) => {
            let element = shape(rt, &ty.element().unwrap_or(Type::Any));
            quote!(#rt::Shape::#variant(&#element))
        }
        _ => quote!(#rt::Shape::Plain(#rt::Kind::#variant)),
    }
}
