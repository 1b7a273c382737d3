//! Each type parameter needs its list of types, and each list its parameter.

use quote::ToTokens;
use syn::{GenericParam, Generics};

use crate::errors::Errors;
use crate::model::{Form, Model};

pub fn check(model: &Model<'_>, errors: &mut Errors) {
    let lists = &model.options.lists;
    let block = if let Form::Block(_, generics) = model.form { Some(generics) } else { None };
    let all: Vec<&Generics> = block.into_iter().chain(model.hooks().map(|method| &method.signature.generics)).collect();
    let mut reported = Vec::new();
    for parameter in all.iter().flat_map(|generics| &generics.params) {
        match parameter {
            GenericParam::Type(ty)
                if !lists.iter().any(|list| list.parameter == ty.ident) && !reported.contains(&&ty.ident) =>
            {
                let name = &ty.ident;
                errors.add(
                    name,
                    format!("a kernel is compiled for each type, so list them: `#[udf(for {name} in [i64, f64])]`"),
                );
                reported.push(name);
            }
            GenericParam::Const(constant) => {
                errors.add(&constant.ident, "a udf cannot have a const parameter; take the value in `new`")
            }
            _ => {}
        }
    }
    for lifetime in block.iter().flat_map(|generics| generics.lifetimes()) {
        errors.add(lifetime, "a bound call outlives its constants, so its type cannot borrow; own the data, and put lifetimes on the methods");
    }
    for (position, list) in lists.iter().enumerate() {
        let name = &list.parameter;
        if lists[..position].iter().any(|earlier| earlier.parameter == *name) {
            errors.add(name, format!("`{name}` already has a list; merge the two"));
        } else if reported.is_empty()
            && !all.iter().flat_map(|generics| generics.type_params()).any(|ty| ty.ident == *name)
        {
            errors.add(name, format!("there is no type parameter `{name}`; declare `<{name}>` or remove this list"));
        }
        let spelled: Vec<String> = list.types.iter().map(|ty| ty.to_token_stream().to_string()).collect();
        for position in (0..spelled.len()).filter(|position| spelled[..*position].contains(&spelled[*position])) {
            errors.add(&list.types[position], "this type is already in the list; remove one");
        }
    }
}
