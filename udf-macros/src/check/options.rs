//! Options that do not suit the item or each other.

use quote::ToTokens;
use syn::Error;
use syn::ext::IdentExt;
use udf_schema::{Field, Signature, Type};

use crate::attribute::Output;
use crate::errors::{Errors, suggestion};
use crate::model::{Form, Model};

pub fn check(model: &Model<'_>, errors: &mut Errors) {
    let options = &model.options;
    for name in options.name.iter().chain(&options.namespace) {
        let text = name.value();
        if !text.starts_with(|c: char| c.is_alphabetic() || c == '_')
            || !text.chars().all(|c| c.is_alphanumeric() || c == '_')
        {
            errors.add(name, "a name has letters, digits and `_`, and does not start with a digit");
        } else if options.unlisted.is_some() {
            errors.add(name, "an `unlisted` function has no name; remove one of the two");
        }
    }
    for (position, overload) in options.overloads.iter().enumerate() {
        if options.overloads[..position]
            .iter()
            .any(|earlier| unnamed_key(&earlier.key.signature) == unnamed_key(&overload.key.signature))
        {
            errors.push(Error::new(
                overload.key.span,
                format!("the key `({})` is already in this table; remove one", overload.key.signature),
            ));
        }
    }
    match model.form {
        Form::Table(generics) => table(model, generics, errors),
        Form::Function(_) => function(model, errors),
        Form::Block(..) => {
            if let Some(overload) = options.overloads.first() {
                errors.push(Error::new(
                    overload.key.span,
                    "an `impl` block is a target, not a table; put the keys on a struct",
                ));
            }
            if let Some(factory) = &options.factory {
                errors.add(factory, "`factory` goes on a function: `fn(&Contract) -> Result<Completed>`");
            }
        }
    }
    output(model, errors);
}

/// Field names do not tell keys apart.
fn unnamed_key(signature: &Signature) -> Signature {
    fn unnamed(ty: &Type) -> Type {
        let fields = |fields: &[Field]| fields.iter().map(|field| unnamed(&field.ty)).collect();
        match ty {
            Type::Tuple(schema) => Type::Tuple(fields(schema.fields())),
            Type::Bag(schema) => Type::Bag(fields(schema.fields())),
            Type::Map(Some(value)) => Type::map_of(unnamed(value)),
            other => other.clone(),
        }
    }
    Signature::new(signature.fixed().iter().map(unnamed).collect(), signature.rest().map(unnamed))
}

fn table(model: &Model<'_>, generics: &syn::Generics, errors: &mut Errors) {
    let options = &model.options;
    if options.overloads.is_empty() {
        let name = &model.ident;
        errors.add(
            name,
            format!("a struct needs `overload(..) => Target` keys; for methods, put `#[udf]` on `impl {name}` instead"),
        );
        return;
    }
    if !generics.params.is_empty() {
        errors.add(generics, "a table of overloads cannot be generic");
    }
    if let Some(unlisted) = &options.unlisted {
        errors.add(unlisted, "a table cannot be a target, so an `unlisted` one could never be called");
    }
    let output = options.output.as_ref().map(output_tokens);
    let lists = options.lists.first().map(|list| list.parameter.to_token_stream());
    let counts = options.batch.iter().chain(&options.concurrency).map(|count| &count.option);
    let flags = options.ordered.iter().chain(&options.storable).chain(counts).map(ToTokens::to_token_stream);
    let factory = options.factory.as_ref().map(ToTokens::to_token_stream);
    for misplaced in [output, lists, factory].into_iter().flatten().chain(flags) {
        errors.add(misplaced, "this describes an implementation; move it from the table to a target");
    }
}

fn function(model: &Model<'_>, errors: &mut Errors) {
    let options = &model.options;
    if let (Some(aggregate), None) = (&options.aggregate, &options.factory) {
        errors.add(aggregate, "an aggregate is an `impl` block with `update`, `merge` and `finish`, not one function");
    }
    if let (Some(unlisted), true) = (&options.unlisted, options.overloads.is_empty()) {
        errors.add(
            unlisted,
            "nothing could call this function; name it as a target with `overload(..) => Name`, or remove `unlisted`",
        );
    }
    for overload in &options.overloads {
        if options.factory.is_some() {
            errors.push(Error::new(overload.key.span, "a factory has its own signature; remove this key"));
        } else if overload.target.get_ident().is_none() {
            errors.add(
                &overload.target,
                "on a function, the target is a new type that the macro defines; give a plain name",
            );
        }
    }
}

fn output_tokens(output: &Output) -> proc_macro2::TokenStream {
    match output {
        Output::Schema(text) => text.to_token_stream(),
        Output::SameAs(parameter) => parameter.to_token_stream(),
    }
}

fn output(model: &Model<'_>, errors: &mut Errors) {
    let Some(output) = model.options.output.as_ref().filter(|_| !matches!(model.form, Form::Table(_))) else { return };
    if model.method("output").is_some() {
        errors.add(output_tokens(output), "the method `output` also gives the result's type; keep one of the two");
    }
    if let (Output::SameAs(name), Some(_)) = (output, model.method(model.main_role())) {
        let names = || model.row_parameters().iter().map(|parameter| parameter.name.as_str());
        if !names().any(|other| name.unraw() == other) {
            let hint =
                suggestion(&name.to_string(), names(), "`same_as` names a parameter that takes a value from each row");
            errors.add(name, format!("there is no row parameter `{name}`{hint}"));
        }
    }
}
