//! Generates a checked model's data. Nothing here can fail.

mod closures;
mod definition;
mod instance;
mod keys;
mod shapes;

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::{Attribute, ImplItem, Item, Type, parse_quote};

use self::instance::Instance;
use crate::model::{Form, Kind, Model};
use crate::runtime::{Extent, Runtime};

pub fn expand(model: &Model<'_>) -> TokenStream {
    let rt = &Runtime::find();
    let instances = Instance::all(model, rt);
    let (mut beside, mut inside, mut keys) = (TokenStream::new(), TokenStream::new(), Vec::new());
    // Instances that differ only in a method's type parameters share one type, and so one list of definitions.
    for (number, group) in
        instances.chunk_by(|a, b| a.same_type(b)).enumerate().filter(|_| !matches!(model.form, Form::Table(_)))
    {
        let list = format_ident!("__UDF_DEFINITIONS_{number}");
        let definitions = group.iter().map(Instance::definition);
        inside.extend(quote!(const #list: &[#rt::Definition] = &[#(#definitions),*];));
        inside.extend(group.iter().enumerate().map(|(position, instance)| instance.checks(&quote!(&#list[#position]))));
        let targets = group[0].self_type.iter().cloned().chain(new_targets(model, &mut beside));
        inside.extend(targets.map(
            |target| quote!(impl #rt::Target for #target { const DEFINITIONS: &'static [#rt::Definition] = #list; }),
        ));
        keys.push(keys::own(model, rt, &list));
    }
    if !model.options.overloads.is_empty() {
        keys = model.options.overloads.iter().map(|overload| keys::listed(model, rt, overload, &mut inside)).collect();
    }
    if let Form::Table(_) = model.form {
        let name = &model.ident;
        // Only SQL uses a table, which would otherwise be reported as dead code.
        inside.extend(quote! {
            #[allow(clippy::needless_update)]
            const _: fn(#name) -> #name = |table| #name { ..table };
        });
    }
    if model.options.unlisted.is_none() {
        inside.extend(entry(model, rt, &keys));
    }
    let block = match (model.asyncness(), model.concurrency()) {
        (Some(token), Some(count)) => {
            let why =
                r#"an `async` udf needs a feature; write `udf-runtime = { .., features = ["async"] }` in Cargo.toml"#;
            let error = syn::Error::new(token.span, why).into_compile_error();
            let complaint = refusal(model, rt, &error, &mut TokenStream::new()).unwrap_or(error);
            quote!(#rt::with_async!({ #complaint } { static __UDF_PERMITS: #rt::Permits = #rt::Permits::new(#count); #inside }))
        }
        _ => quote!({ #inside }),
    };
    let allowance = model.deprecated.as_ref().map(|_| quote!(#[allow(deprecated)]));
    quote! {
        #beside
        #allowance
        const _: () = #block;
    }
}

/// The errors of a refused model. It is still a target, so that the tables that name it add no errors of their own.
pub fn refused(model: &Model<'_>, errors: TokenStream) -> TokenStream {
    let (rt, mut beside) = (Runtime::find(), TokenStream::new());
    // A method cannot have such a constant beside it.
    let Some(items) = refusal(model, &rt, &errors, &mut beside) else { return errors };
    quote! {
        #beside
        const _: () = { #items };
    }
}

/// `None` if the model is no target.
fn refusal(model: &Model<'_>, rt: &Runtime, errors: &TokenStream, beside: &mut TokenStream) -> Option<TokenStream> {
    let targets = match model.form {
        Form::Block(ty, generics) if generics.params.is_empty() => vec![ty.clone()],
        _ => new_targets(model, beside),
    };
    if targets.is_empty() {
        return None;
    }
    // rustc evaluates no check that depends on a constant with an error in it.
    Some(quote! {
        const __UDF_REFUSED: &[#rt::Definition] = { #errors };
        #(impl #rt::Target for #targets { const DEFINITIONS: &'static [#rt::Definition] = __UDF_REFUSED; })*
    })
}

/// Defines the targets that the keys on a function name.
fn new_targets(model: &Model<'_>, items: &mut TokenStream) -> Vec<Type> {
    let Form::Function(visibility) = model.form else { return Vec::new() };
    let mut names: Vec<_> = model.options.overloads.iter().filter_map(|overload| overload.target.get_ident()).collect();
    names.sort();
    names.dedup();
    let docs = format!("Stands for `{}` in tables of overloads.", model.ident.unraw());
    items.extend(
        names.iter().map(|name| quote!(#[doc = #docs] #[derive(::core::fmt::Debug)] #visibility struct #name;)),
    );
    names.iter().map(|name| parse_quote!(#name)).collect()
}

fn entry(model: &Model<'_>, rt: &Runtime, keys: &[TokenStream]) -> TokenStream {
    let name = model.name();
    let namespace =
        model.options.namespace.as_ref().map_or_else(|| quote!(::core::module_path!()), ToTokens::to_token_stream);
    let docs = &model.docs;
    let entry = updated(
        quote!(#rt::Entry),
        [
            ("docs", matches!(model.form, Form::Table(_)).then(|| quote!(&[#(#docs),*]))),
            ("options", options(model, rt)),
        ],
        Some(quote!(#rt::Entry::new(#name, (#namespace, ::core::file!(), ::core::line!()), &[#(#keys),*]))),
    );
    quote! {
        #[#rt::linkme::distributed_slice(#rt::ENTRIES)]
        #[linkme(crate = #rt::linkme)]
        static __UDF_ENTRY: #rt::Entry = #entry;
    }
}

/// `base`, with those fields changed that have a value. Saying no more keeps a plain function's code short.
fn updated<'a>(
    ty: TokenStream,
    fields: impl IntoIterator<Item = (&'a str, Option<TokenStream>)>,
    base: Option<TokenStream>,
) -> TokenStream {
    let given = fields.into_iter().filter_map(|(name, value)| Some((format_ident!("{name}"), value?)));
    let (names, values): (Vec<_>, Vec<_>) = given.unzip();
    match base {
        Some(base) if names.is_empty() => base,
        Some(base) => quote!(#ty { #(#names: #values,)* ..#base }),
        None => quote!(#ty { #(#names: #values),* }),
    }
}

/// `None` if none is set.
fn options(model: &Model<'_>, rt: &Runtime) -> Option<TokenStream> {
    let (given, check) = (&model.options, model.options.check.as_ref());
    let flags = [
        ("volatile", given.volatile.is_some()),
        ("exact", given.exact.is_some()),
        ("ordered", given.ordered.is_some()),
        ("lacks_merge", model.method("update").is_some() && given.ordered.is_some() && model.method("merge").is_none()),
        ("storable", given.storable.is_some()),
        ("secret", given.secret.is_some()),
        ("innocuous", given.innocuous.is_some()),
        ("skip", check.is_some_and(|check| check.skip)),
    ];
    let values = [
        ("batch", given.batch.as_ref().map(|count| count.value.into_token_stream())),
        ("concurrency", model.concurrency().map(ToTokens::into_token_stream)),
        ("tolerance", check.and_then(|check| check.tolerance).map(ToTokens::into_token_stream)),
        ("deprecated", model.deprecated.as_ref().map(ToTokens::into_token_stream)),
    ];
    let flags = flags.map(|(name, is_set)| (name, is_set.then(|| quote!(true))));
    let values = values.map(|(name, value)| (name, value.map(|value| quote!(::core::option::Option::Some(#value)))));
    let fields = [&flags[..], &values[..]].concat();
    let is_any_set = fields.iter().any(|(_, value)| value.is_some());
    is_any_set.then(|| updated(quote!(#rt::Options), fields, Some(quote!(#rt::Options::NONE))))
}

fn function_kind(rt: &Runtime, kind: Kind) -> TokenStream {
    let root = rt.root(Span::call_site());
    match kind {
        Kind::Scalar => quote!(#root::FunctionKind::Scalar),
        Kind::Aggregate => quote!(#root::FunctionKind::Aggregate),
        Kind::Table => quote!(#root::FunctionKind::Table),
    }
}

/// A check that runs in constant evaluation, and whose complaint underlines `at`.
fn constant_check(rt: &Runtime, at: Extent, complaint: TokenStream) -> TokenStream {
    let raised = rt.call(at, "raise", complaint);
    quote!(const _: () = #raised;)
}

/// Lets a function's body be compiled into each row loop, even from another code generation unit.
pub fn inline_row_methods(item: &mut Item) {
    let inline = |attributes: &mut Vec<Attribute>| {
        if !attributes
            .iter()
            .any(|attribute| ["inline", "cold", "unsafe"].iter().any(|name| attribute.path().is_ident(name)))
        {
            attributes.push(parse_quote!(#[inline]));
        }
    };
    match item {
        Item::Fn(function) => inline(&mut function.attrs),
        Item::Impl(block) => {
            for item in &mut block.items {
                if let ImplItem::Fn(method) = item
                    && ["eval", "update", "retract", "merge", "finish"].iter().any(|role| method.sig.ident == role)
                {
                    inline(&mut method.attrs);
                }
            }
        }
        _ => {}
    }
}
