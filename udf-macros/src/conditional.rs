//! Lets the compiler settle `#[cfg]` on methods, which reach an attribute macro unevaluated.

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::{ImplItem, Item, Meta};

use crate::runtime::Runtime;

/// The block twice, with and without its first conditional method, each annotated again under its own condition.
pub fn split(options: &TokenStream, item: &Item) -> Option<TokenStream> {
    let Item::Impl(block) = item else { return None };
    let mut with = block.clone();
    let (position, condition) = with.items.iter_mut().enumerate().find_map(|(position, item)| {
        let ImplItem::Fn(method) = item else { return None };
        let found = method.attrs.iter().position(|attribute| attribute.path().is_ident("cfg"))?;
        let Meta::List(condition) = method.attrs.remove(found).meta else { return None };
        Some((position, condition.tokens))
    })?;
    let mut without = block.clone();
    without.items.remove(position);
    let root = Runtime::find().root(Span::call_site());
    Some(quote! {
        #[cfg(#condition)]
        #[#root::udf(#options)]
        #with

        #[cfg(not(#condition))]
        #[#root::udf(#options)]
        #without
    })
}
