//! Mistakes in the further forms of function: order, stored states, defaults, scratch, batches and `async`.

use syn::Type;

use crate::errors::Errors;
use crate::model::{Kind, Model, ungrouped};

pub fn check(model: &Model<'_>, errors: &mut Errors) {
    let options = &model.options;
    // A block with `update` is told elsewhere that it is an aggregate.
    if model.kind != Kind::Aggregate && model.method("update").is_none() {
        for option in options.ordered.iter().chain(&options.storable) {
            errors.add(option, format!("only an aggregate can be `{option}`; remove this"));
        }
    }
    for default in options.defaults.iter().filter(|default| model.place_of(default).is_none()) {
        let main = model.main_role();
        errors.add(&default.value, format!("only an argument of the call has a default: one of `{main}` or of `new`"));
    }
    scratch(model, errors);
    batch(model, errors);
    for method in model.hooks().filter(|method| method.role != "eval" || !is_plain_scalar(model)) {
        if let Some(asyncness) = method.signature.asyncness {
            errors.add(asyncness, "only the body of a scalar function can be `async`");
        }
    }
    if let (Some(count), None) = (&options.concurrency, model.asyncness()) {
        errors.add(&count.option, "`concurrency` limits the calls of an `async fn`; make it one, or remove this");
    }
}

fn is_plain_scalar(model: &Model<'_>) -> bool {
    model.kind == Kind::Scalar && model.factory.is_none()
}

fn scratch(model: &Model<'_>, errors: &mut Errors) {
    for method in model.hooks() {
        for (count, scratch) in method.scratches.iter().enumerate() {
            let why = if method.role != model.main_role() || model.factory.is_some() {
                format!("only `{}` can take a `Scratch`", model.main_role())
            } else if method.signature.asyncness.is_some() {
                "the calls of an `async` function share a thread, so it has no `Scratch`; keep a `Mutex` in `self`"
                    .into()
            } else if count > 0 {
                "a function has one `Scratch`; keep both in a tuple or a struct".into()
            } else {
                continue;
            };
            errors.add(scratch.ty, why);
        }
        for parameter in method.parameters.iter().filter(|parameter| !parameter.is_mutable()) {
            let inner =
                if let Type::Reference(reference) = ungrouped(parameter.ty) { &reference.elem } else { parameter.ty };
            // A released function may take a record of its own with this name, which has no type to hold.
            if let Type::Path(path) = ungrouped(inner)
                && let Some(name) = path.path.segments.last().filter(|name| name.ident == "Scratch")
                && let syn::PathArguments::AngleBracketed(inside) = &name.arguments
                && inside.args.iter().any(|argument| matches!(argument, syn::GenericArgument::Type(_)))
                && matches!(ungrouped(parameter.ty), Type::Reference(_))
            {
                errors.add(parameter.ty, "a function changes its scratch, so take it as `&mut Scratch<..>`");
            }
        }
    }
}

fn batch(model: &Model<'_>, errors: &mut Errors) {
    let Some(batch) = &model.options.batch else { return };
    if !is_plain_scalar(model) {
        return errors.add(&batch.option, "only the body of a scalar function can take a `batch`; remove this");
    }
    if model.row_parameters().is_empty() && model.method("eval").is_some() {
        errors.add(&batch.option, "a batch function counts its rows by its parameters, so it needs one");
    }
    for parameter in model.row_parameters().iter().filter(|each| each.element().is_none() && !each.is_mutable()) {
        errors.add(parameter.ty, "a batch function takes a slice for each parameter, such as `&[&str]` or `&[i64]`");
    }
}
