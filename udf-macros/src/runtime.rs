//! Paths into the runtime's hidden module, placed so that rustc's errors land on the user's tokens.

use proc_macro_crate::{FoundCrate, crate_name};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote_spanned};

/// The first and last token of some syntax. Stable Rust cannot join spans, but it underlines from one to the other.
#[derive(Clone, Copy)]
pub struct Extent(pub Span, pub Span);

impl Extent {
    pub fn of(syntax: impl ToTokens) -> Self {
        let spans: Vec<Span> = syntax.into_token_stream().into_iter().map(|token| token.span()).collect();
        let or_here = |span: Option<&Span>| span.copied().unwrap_or_else(Span::call_site);
        Self(or_here(spans.first()), or_here(spans.last()))
    }
}

/// The runtime, under the name that the user's manifest gives it.
pub struct Runtime(String);

impl Runtime {
    pub fn find() -> Self {
        match crate_name("udf-runtime") {
            Ok(FoundCrate::Name(name)) => Self(name),
            _ => Self("udf_runtime".to_owned()),
        }
    }

    pub fn root(&self, span: Span) -> TokenStream {
        let name = Ident::new(&self.0, span);
        quote_spanned!(span=> ::#name)
    }

    pub fn path(&self, Extent(first, last): Extent, item: &str) -> TokenStream {
        let (root, item) = (self.root(first), Ident::new(item, last));
        quote_spanned!(first=> #root::__private::#item)
    }

    pub fn call(&self, at: Extent, function: &str, arguments: impl ToTokens) -> TokenStream {
        let path = self.path(at, function);
        quote_spanned!(at.1=> #path(#arguments))
    }
}

impl ToTokens for Runtime {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let root = self.root(Span::call_site());
        tokens.extend(quote::quote!(#root::__private));
    }
}
