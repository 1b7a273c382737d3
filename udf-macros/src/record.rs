//! `#[derive(Record)]`

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Data, DeriveInput, Error, Ident};

use crate::members::{Member, distinct_names};
use crate::runtime::Runtime;

pub fn derive(item: &DeriveInput) -> syn::Result<TokenStream> {
    let name = &item.ident;
    let Data::Struct(record) = &item.data else {
        return Err(Error::new(
            name.span(),
            "only a struct can be a `Record`; for an enum, derive `udf_runtime::Enum`",
        ));
    };
    let options = record.fields.iter().map(|field| Member::read("record", field.ident.as_ref(), &field.attrs));
    let options = options.collect::<syn::Result<Vec<_>>>()?;
    let (skipped, kept): (Vec<_>, Vec<_>) =
        record.fields.members().zip(&record.fields).zip(&options).partition(|(_, options)| options.is_skipped);
    if kept.is_empty() {
        return Err(Error::new(name.span(), "a `Record` needs at least one field"));
    }
    let rt = Runtime::find();
    let root = rt.root(Span::call_site());
    let names = distinct_names(&options)?;
    let members: Vec<_> = kept.iter().map(|((member, _), _)| member).collect();
    let has_skipped = !skipped.is_empty();
    let defaults = skipped
        .iter()
        .map(|((member, field), _)| quote_spanned!(field.ty.span()=> #member: ::core::default::Default::default()));
    let variables: Vec<_> =
        (0..members.len()).map(|position| Ident::new(&format!("__field{position}"), Span::mixed_site())).collect();
    let types = kept.iter().map(|((_, field), _)| &field.ty).rev().fold(quote!(()), |later, ty| quote!((#ty, #later)));
    let pairs = variables.iter().rev().fold(quote!(()), |later, variable| quote!((#variable, #later)));
    let whole = quote!(Self { #(#members: #variables,)* .. });
    let (generics, arguments, bounds) = item.generics.split_for_impl();
    Ok(quote! {
        #[automatically_derived]
        unsafe impl #generics #rt::Record for #name #arguments #bounds {
            const NAMES: &'static [&'static ::core::primitive::str] = &[#(#names),*];
            const HAS_SKIPPED: ::core::primitive::bool = #has_skipped;
            type Fields = #types;

            #[inline(always)]
            fn from_fields(#pairs: Self::Fields) -> Self {
                Self { #(#members: #variables,)* #(#defaults,)* }
            }

            #[inline(always)]
            fn into_fields(self) -> Self::Fields {
                let #whole = self;
                #pairs
            }

            #[inline(always)]
            fn fields(&self) -> <Self::Fields as #rt::Fields>::Refs<'_> {
                let #whole = self;
                #pairs
            }
        }

        #[automatically_derived]
        impl #generics #rt::Mapped for #name #arguments #bounds {
            type Source = #rt::Named<Self>;

            #[inline(always)]
            fn from_source(__source: Self::Source) -> Self {
                __source.0
            }
        }

        #[automatically_derived]
        impl #generics #root::IntoOutput for #name #arguments #bounds {
            type Output = #rt::Named<Self>;

            #[inline(always)]
            fn into_output(self) -> #rt::Named<Self> {
                #rt::Named(self)
            }
        }
    })
}
