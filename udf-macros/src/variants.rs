//! `#[derive(Enum)]`

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::{Data, DeriveInput, Error, Fields};

use crate::members::{Member, distinct_names};
use crate::runtime::Runtime;

pub fn derive(item: &DeriveInput) -> syn::Result<TokenStream> {
    let name = &item.ident;
    let Data::Enum(data) = &item.data else {
        return Err(Error::new(name.span(), "only an enum can derive `Enum`; for a struct, derive `Record`"));
    };
    if let Some(variant) = data.variants.iter().find(|variant| !matches!(variant.fields, Fields::Unit)) {
        let why =
            "an `Enum`'s variants hold no data; for this one, derive serde's traits and use `udf_runtime::Json<T>`";
        return Err(Error::new(variant.ident.span(), why));
    }
    if data.variants.is_empty() || !item.generics.params.is_empty() {
        return Err(Error::new(name.span(), "an `Enum` needs at least one variant, and takes no generics"));
    }
    let members = data.variants.iter().map(|variant| Member::read("variant", Some(&variant.ident), &variant.attrs));
    let members = members.collect::<syn::Result<Vec<_>>>()?;
    let labels = distinct_names(&members)?;
    let variants: Vec<_> = data.variants.iter().map(|variant| &variant.ident).collect();
    let rt = Runtime::find();
    let (root, text) = (rt.root(Span::call_site()), quote!(::core::primitive::str));
    Ok(quote! {
        #[automatically_derived]
        impl #rt::Variants for #name {
            const LABELS: &'static [&'static #text] = &[#(#labels),*];

            #[inline]
            fn labelled(__label: &#text) -> ::core::option::Option<Self> {
                match __label {
                    #(#labels => ::core::option::Option::Some(#name::#variants),)*
                    _ => ::core::option::Option::None,
                }
            }

            #[inline]
            fn label(&self) -> &'static #text {
                match self {
                    #(#name::#variants => #labels,)*
                }
            }
        }

        #[automatically_derived]
        impl #root::TryFromArg for #name {
            type Arg<'a> = #rt::Refined<&'a #text, #name>;

            #[inline(always)]
            fn try_from_arg(__text: #rt::Refined<&#text, #name>) -> #root::Result<Self> {
                #rt::Variants::read(__text)
            }
        }

        #[automatically_derived]
        impl #root::IntoOutput for #name {
            type Output = #rt::Refined<&'static #text, #name>;

            #[inline(always)]
            fn into_output(self) -> #rt::Refined<&'static #text, #name> {
                #rt::Variants::written(&self)
            }
        }

        #[automatically_derived]
        impl #root::State for #name {
            const HAS_HEAP: ::core::primitive::bool = false;
            type Known = ();

            fn write(&self, __builder: &mut #rt::Builder) -> ::core::result::Result<(), #root::Error> {
                #root::Output::append(#rt::Variants::written(self), __builder)
            }

            fn heap_size(&self) -> ::core::primitive::usize {
                0
            }
        }

        #[automatically_derived]
        impl #rt::MapKey for #name {}
    })
}
