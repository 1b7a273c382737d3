//! One choice of a type from each `for T in [..]`.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::Type;
use syn::visit_mut::{VisitMut, visit_type_mut};

use crate::model::{Form, Method, Model, mentions};
use crate::runtime::Runtime;

pub struct Instance<'a> {
    pub model: &'a Model<'a>,
    pub rt: &'a Runtime,
    chosen: Choice<'a>,
    /// The type of an `impl` block, with the choice put in.
    pub self_type: Option<Type>,
}

#[derive(Clone, Default)]
struct Choice<'a>(Vec<(&'a Ident, &'a Type)>);

impl<'a> Choice<'a> {
    fn get(&self, parameter: &Ident) -> Option<&'a Type> {
        self.0.iter().find(|(name, _)| *name == parameter).map(|(_, ty)| *ty)
    }
}

impl VisitMut for Choice<'_> {
    fn visit_type_mut(&mut self, ty: &mut Type) {
        let parameter = if let Type::Path(path) = &*ty { path.path.get_ident() } else { None };
        match parameter.and_then(|parameter| self.get(parameter)) {
            Some(chosen) => *ty = chosen.clone(),
            None => visit_type_mut(self, ty),
        }
    }
}

impl<'a> Instance<'a> {
    /// Every combination, with those of one self type side by side.
    pub fn all(model: &'a Model<'a>, rt: &'a Runtime) -> Vec<Self> {
        let generic_type = if let Form::Block(ty, _) = model.form { Some(ty) } else { None };
        let mut lists: Vec<_> = model.options.lists.iter().collect();
        lists.sort_by_key(|list| !mentions(generic_type.to_token_stream(), &list.parameter));
        let mut choices = vec![Choice::default()];
        for list in lists {
            let extended = |choice: &Choice<'a>, ty| Choice([choice.0.as_slice(), &[(&list.parameter, ty)]].concat());
            choices = choices.iter().flat_map(|choice| list.types.iter().map(|ty| extended(choice, ty))).collect();
        }
        let instance = |mut chosen: Choice<'a>| {
            let mut self_type = generic_type.cloned();
            self_type.iter_mut().for_each(|ty| chosen.visit_type_mut(ty));
            Self { model, rt, chosen, self_type }
        };
        choices.into_iter().map(instance).collect()
    }

    pub fn same_type(&self, other: &Self) -> bool {
        self.self_type.to_token_stream().to_string() == other.self_type.to_token_stream().to_string()
    }

    /// The choice as a FuncSpec shows it: `<i32>`.
    pub fn label(&self) -> String {
        let types: Vec<String> = self.chosen.0.iter().map(|(_, ty)| compact(ty)).collect();
        if types.is_empty() { String::new() } else { format!("<{}>", types.join(", ")) }
    }

    /// The path that names a method in an expression.
    pub fn path(&self, method: &Method<'_>) -> TokenStream {
        let name = method.ident();
        let types: Vec<_> =
            method.signature.generics.type_params().filter_map(|parameter| self.chosen.get(&parameter.ident)).collect();
        let turbofish = (!types.is_empty()).then(|| quote!(::<#(#types),*>));
        let owner = self.self_type.as_ref().map(|ty| quote_spanned!(name.span()=> <#ty>::));
        quote!(#owner #name #turbofish)
    }
}

/// A type as people write it, without the spaces that tokens print with.
pub fn compact(syntax: impl ToTokens) -> String {
    syntax.to_token_stream().to_string().replace("'static ", "").replace(' ', "").replace(',', ", ").replace("r#", "")
}
