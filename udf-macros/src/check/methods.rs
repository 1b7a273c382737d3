//! Methods that are missing, misspelled or of the wrong shape.

use syn::{ReceiverKind, ReturnType, Safety, Type};

use crate::errors::Errors;
use crate::model::{Form, Kind, Method, Model, Parameter, ungrouped};

pub fn check(model: &Model<'_>, errors: &mut Errors) {
    if matches!(model.form, Form::Block(..)) {
        presence(model, errors);
    }
    let is_function = matches!(model.form, Form::Function(_));
    for method in
        model.methods.iter().filter(|method| is_function || model.hooks().any(|hook| hook.role == method.role))
    {
        qualifiers(method, is_function, errors);
        if model.factory.is_none() {
            shape(model, method, errors);
        } else if method.parameters.len() != 1 {
            errors.add(method.ident(), "a factory is `fn(contract: &Contract) -> Result<Completed>`");
        }
    }
}

fn presence(model: &Model<'_>, errors: &mut Errors) {
    let (required, optional) = model.roles();
    let mut absent: Vec<&str> =
        required.iter().chain(optional).copied().filter(|role| model.method(role).is_none()).collect();
    if model.kind == Kind::Scalar && absent.contains(&"eval") && model.method("update").is_some() {
        return errors.add(&model.ident, "this has the methods of an aggregate; write `#[udf(aggregate)]`");
    }
    // A helper is called by another method. One that is not, and is nearly a hook's name, would silently do nothing.
    for stray in model
        .methods
        .iter()
        .filter(|method| !method.is_mentioned && !model.hooks().any(|hook| hook.role == method.role))
    {
        if let Some(meant) = udf_schema::nearest(&stray.role, absent.iter().copied()) {
            errors.add(
                stray.ident(),
                format!(
                    "a udf has no method `{}`; did you mean `{meant}`? if not, move it to another `impl` block",
                    stray.role
                ),
            );
            absent.retain(|role| *role != meant);
        }
    }
    for role in required.iter().filter(|role| absent.contains(role)) {
        let otherwise =
            if *role == "merge" { "; one that takes its rows in order may be `ordered` instead" } else { "" };
        errors.add(
            &model.ident,
            format!(
                "{} needs `{}`{otherwise}",
                if model.kind == Kind::Aggregate { "an aggregate" } else { "this block" },
                usage(role)
            ),
        );
    }
    if let Some(storable) =
        model.options.storable.as_ref().filter(|_| optional.contains(&"merge") && absent.contains(&"merge"))
    {
        errors.add(storable, format!("stored states are merged, so this needs `{}`", usage("merge")));
    }
    for (present, partner) in [("save", "load"), ("load", "save")] {
        if let Some(method) =
            model.method(present).filter(|_| model.kind == Kind::Aggregate && absent.contains(&partner))
        {
            errors.add(method.ident(), format!("`{present}` needs its partner, `{}`", usage(partner)));
        }
    }
}

fn usage(role: &str) -> &'static str {
    match role {
        "update" => "fn update(state: &mut State, ..)",
        "retract" => "fn retract(state: &mut State, ..)",
        "merge" => "fn merge(state: &mut State, other: &State)",
        "finish" => "fn finish(state: &State) -> Output",
        "reset" => "fn reset(&self) -> State",
        "size" => "fn size(state: &State) -> usize",
        "save" => "fn save(state: &State) -> Vec<u8>",
        "load" => "fn load(bytes: &[u8]) -> Result<State>",
        "output" => "fn output(&self) -> Type",
        "partial" => "fn partial(&self) -> Type",
        "new" => "fn new(..) -> Self",
        _ => "fn eval(..) -> Output",
    }
}

fn qualifiers(method: &Method<'_>, is_function: bool, errors: &mut Errors) {
    let signature = method.signature;
    if let Safety::Unsafe(token) = signature.safety {
        errors.add(token, "a udf cannot be `unsafe`: a query may pass it any value");
    }
    for parameter in method.parameters.iter().filter(|parameter| matches!(ungrouped(parameter.ty), Type::ImplTrait(_)))
    {
        errors.add(parameter.ty, "name the type, or take a type parameter and list its types with `for T in [..]`");
    }
    for parameter in &method.parameters {
        if let Type::Reference(reference) = ungrouped(parameter.ty)
            && let Some(lifetime) = reference.lifetime.as_ref().filter(|lifetime| lifetime.ident == "static")
        {
            errors.add(lifetime, "an argument is only lent for the call; remove `'static`, and copy what must be kept");
        }
    }
    match signature.receiver() {
        Some(receiver) if is_function => {
            errors.add(receiver, "put `#[udf]` on the `impl` block, and name this method `eval`")
        }
        Some(receiver) if method.role == "new" => errors.add(receiver, "`new` makes the value, so it takes no `self`"),
        Some(receiver) if !matches!(receiver.kind, ReceiverKind::Reference(_, _, None)) => {
            errors.add(receiver, "take `&self`: a bound call is read-only, and is shared between threads");
        }
        _ => {}
    }
}

fn shape(model: &Model<'_>, method: &Method<'_>, errors: &mut Errors) {
    let is_shared =
        |parameter: &Parameter<'_>| !parameter.is_mutable() && matches!(ungrouped(parameter.ty), Type::Reference(_));
    let returns = matches!(method.signature.output, ReturnType::Type(..));
    let (inputs, writer) = method.split_writer();
    let fits = match (method.role.as_str(), method.parameters.as_slice()) {
        ("eval", _) => return eval(model, method, errors),
        ("update" | "retract", [state, arguments @ ..]) => {
            for misplaced in arguments.iter().filter(|parameter| parameter.is_mutable()) {
                errors.add(misplaced.ty, "only the state, which comes first, can be `&mut`");
            }
            if method.role == "retract"
                && model.method("update").is_some_and(|update| update.parameters.len() != method.parameters.len())
            {
                errors.add(method.ident(), "`retract` must have the same parameters as `update`");
            }
            state.is_mutable()
        }
        ("merge", [state, other]) => state.is_mutable() && is_shared(other),
        ("finish", _) => matches!(inputs, [state] if is_shared(state)) && (returns || writer.is_some()),
        ("size" | "save" | "load", [only]) => is_shared(only) && returns,
        ("reset" | "output" | "partial", []) | ("new", _) => returns,
        _ => false,
    };
    if !fits {
        errors.add(method.ident(), format!("write this as `{}`", usage(&method.role)));
    }
}

fn eval(model: &Model<'_>, method: &Method<'_>, errors: &mut Errors) {
    let (inputs, writer) = method.split_writer();
    for misplaced in inputs.iter().filter(|parameter| parameter.is_mutable()) {
        errors.add(
            misplaced.ty,
            "only the last parameter can be `&mut`, other than a `Scratch`: it is where the result is written",
        );
    }
    match (writer, model.kind) {
        (_, Kind::Aggregate) => {}
        (Some(writer), Kind::Table) => {
            errors.add(writer.ty, "a table function returns its rows as an iterator; it has no writer")
        }
        (Some(writer), _) if model.options.batch.is_some() || model.asyncness().is_some() => {
            errors.add(writer.ty, "a batch or `async` function returns its results; it has no writer")
        }
        (None, _)
            if matches!(method.signature.output, ReturnType::Default) && !inputs.iter().any(Parameter::is_mutable) =>
        {
            errors.add(
                method.ident(),
                "this function has no result; return one, or write it to a last parameter such as `&mut StrWriter`",
            );
        }
        _ => {}
    }
}
