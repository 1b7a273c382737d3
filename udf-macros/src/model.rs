//! Lowers functions, `impl` blocks and structs to one model.

use heck::ToSnakeCase;
use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::punctuated::Punctuated;
use syn::{
    Attribute, Error, Expr, ExprLit, FnArg, Generics, ImplItem, Item, Lit, Meta, MetaNameValue, Pat, PatType,
    ReturnType, Signature, Token, Type, Visibility,
};
use udf_schema::Schema;

use crate::attribute::{DefaultValue, Options, Output};
use crate::errors::Errors;
use crate::key::parse_literal;
use crate::runtime::Extent;

pub struct Model<'a> {
    pub options: Options,
    pub kind: Kind,
    pub form: Form<'a>,
    /// The function's or the type's own name.
    pub ident: Ident,
    pub docs: Vec<&'a Expr>,
    /// The note of `#[deprecated]`, which may be empty.
    pub deprecated: Option<String>,
    pub methods: Vec<Method<'a>>,
    /// `output = ".."`, parsed.
    pub schema: Option<Schema>,
    /// `factory("..")`, parsed.
    pub factory: Option<udf_schema::Signature>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Scalar,
    Aggregate,
    Table,
}

#[derive(Clone, Copy)]
pub enum Form<'a> {
    Function(&'a Visibility),
    Block(&'a Type, &'a Generics),
    /// A struct that only carries a table of overloads.
    Table(&'a Generics),
}

pub struct Method<'a> {
    /// What it does for the udf: its name, or `eval` for a free function.
    pub role: String,
    pub signature: &'a Signature,
    /// All but the scratch.
    pub parameters: Vec<Parameter<'a>>,
    /// Each `&mut Scratch<T>`, of which there should be one at most.
    pub scratches: Vec<Parameter<'a>>,
    /// Whether another method of the block mentions it, as it would a helper.
    pub is_mentioned: bool,
}

pub struct Parameter<'a> {
    /// Empty for a pattern that is not a name.
    pub name: String,
    pub ty: &'a Type,
    /// Among the method's parameters after any `self`.
    pub position: usize,
}

pub fn lower(options: Options, item: &Item) -> syn::Result<Model<'_>> {
    let (form, ident, attributes, methods): (_, _, Vec<&Vec<Attribute>>, _) = match item {
        Item::Fn(function) => {
            let eval = Method { role: "eval".to_owned(), ..Method::new(&function.sig) };
            (Form::Function(&function.vis), function.sig.ident.clone(), vec![&function.attrs], vec![eval])
        }
        Item::Struct(table) => (Form::Table(&table.generics), table.ident.clone(), vec![&table.attrs], Vec::new()),
        Item::Impl(block) => {
            if let Some((implemented, _)) = &block.trait_ {
                return Err(Error::new_spanned(
                    implemented,
                    "`#[udf]` goes on the type's own `impl` block, not on a trait's",
                ));
            }
            let name = match ungrouped(&block.self_ty) {
                Type::Path(path) => path.path.segments.last().map(|segment| segment.ident.clone()),
                _ => None,
            };
            let name =
                name.ok_or_else(|| Error::new_spanned(&block.self_ty, "expected the name of a struct or an enum"))?;
            let functions: Vec<_> = block
                .items
                .iter()
                .filter_map(|item| if let ImplItem::Fn(method) = item { Some(method) } else { None })
                .collect();
            let is_mentioned = |name: &Ident| {
                functions.iter().any(|other| other.sig.ident != *name && mentions(other.block.to_token_stream(), name))
            };
            let methods = functions
                .iter()
                .map(|method| Method { is_mentioned: is_mentioned(&method.sig.ident), ..Method::new(&method.sig) });
            let main = functions.iter().filter(|method| method.sig.ident == "eval" || method.sig.ident == "update");
            let attributes = [&block.attrs].into_iter().chain(main.map(|method| &method.attrs)).collect();
            (Form::Block(&block.self_ty, &block.generics), name, attributes, methods.collect())
        }
        _ => {
            return Err(Error::new(
                Span::call_site(),
                "`#[udf]` goes on a function, an `impl` block, or a struct with `overload(..)` keys",
            ));
        }
    };
    let kind = match (&options.aggregate, &options.table) {
        (Some(_), Some(table)) => {
            return Err(Error::new(table.span(), "a function is `aggregate` or `table`, not both"));
        }
        (Some(_), None) => Kind::Aggregate,
        (None, Some(_)) => Kind::Table,
        (None, None) => Kind::Scalar,
    };
    let mut errors = Errors::default();
    let schema = if let Some(Output::Schema(text)) = &options.output { errors.keep(parse_literal(text)) } else { None };
    let factory = options.factory.as_ref().and_then(|text| errors.keep(parse_literal(text)));
    let docs = attributes.iter().map(|attributes| docs(attributes)).find(|docs| !docs.is_empty()).unwrap_or_default();
    let deprecated = attributes.into_iter().flatten().find_map(deprecation);
    errors.finish(Model { options, kind, form, ident, docs, deprecated, methods, schema, factory })
}

/// rustc reports one that is malformed.
fn deprecation(attribute: &Attribute) -> Option<String> {
    let text = |pair: &MetaNameValue| match &pair.value {
        Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) => Some(text.value()),
        _ => None,
    };
    let note = || match &attribute.meta {
        Meta::NameValue(pair) => text(pair),
        _ => {
            let pairs = attribute.parse_args_with(Punctuated::<MetaNameValue, Token![,]>::parse_terminated).ok()?;
            text(pairs.iter().find(|pair| pair.path.is_ident("note"))?)
        }
    };
    attribute.path().is_ident("deprecated").then(|| note().unwrap_or_default())
}

fn docs(attributes: &[Attribute]) -> Vec<&Expr> {
    let text = |attribute| {
        if let &Attribute { meta: Meta::NameValue(ref pair), .. } = attribute { Some(&pair.value) } else { None }
    };
    attributes.iter().filter(|attribute| attribute.path().is_ident("doc")).filter_map(text).collect()
}

pub fn mentions(tokens: TokenStream, name: &Ident) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Ident(word) => word == *name,
        TokenTree::Group(group) => mentions(group.stream(), name),
        _ => false,
    })
}

/// Without the parentheses, visible or not, that `macro_rules!` puts around a type.
pub fn ungrouped(ty: &Type) -> &Type {
    match ty {
        Type::Group(group) => ungrouped(&group.elem),
        Type::Paren(paren) => ungrouped(&paren.elem),
        other => other,
    }
}

impl<'a> Model<'a> {
    pub fn method(&self, role: &str) -> Option<&Method<'a>> {
        self.methods.iter().find(|method| method.role == role)
    }

    /// The methods that mean something to this kind of function: those that it must have, then the others.
    pub fn roles(&self) -> (&'static [&'static str], &'static [&'static str]) {
        match self.kind {
            Kind::Aggregate if self.options.ordered.is_some() => (
                &["update", "finish"],
                &["merge", "new", "output", "reset", "retract", "size", "partial", "save", "load"],
            ),
            Kind::Aggregate => (
                &["update", "merge", "finish"],
                &["new", "output", "reset", "retract", "size", "partial", "save", "load"],
            ),
            Kind::Scalar | Kind::Table => (&["eval"], &["new", "output"]),
        }
    }

    pub fn hooks(&self) -> impl Iterator<Item = &Method<'a>> {
        let (required, optional) = self.roles();
        self.methods.iter().filter(move |method| required.iter().chain(optional).any(|role| *role == method.role))
    }

    /// The parameters that take a value from each row.
    pub fn row_parameters(&self) -> &[Parameter<'a>] {
        match self.kind {
            _ if self.factory.is_some() => &[],
            Kind::Aggregate => self.method("update").and_then(|update| update.parameters.get(1..)).unwrap_or_default(),
            Kind::Scalar | Kind::Table => self.method("eval").map_or(&[], |eval| eval.split_writer().0),
        }
    }

    /// The parameters of `new`, which follow those in a call.
    pub fn constant_parameters(&self) -> &[Parameter<'a>] {
        self.method("new").map_or(&[], |new| &new.parameters)
    }

    /// The parameter that a default is on, by its position among the row parameters and then the constants.
    pub fn place_of(&self, default: &DefaultValue) -> Option<usize> {
        let is_on = |role: &str| self.method(role).is_some_and(|method| *method.ident() == default.method);
        let find = |parameters: &[Parameter<'_>]| parameters.iter().position(|each| each.position == default.position);
        if is_on("new") {
            return Some(self.row_parameters().len() + find(self.constant_parameters())?);
        }
        find(self.row_parameters()).filter(|_| is_on(self.main_role()))
    }

    /// The method that takes each row.
    pub fn main_role(&self) -> &'static str {
        if self.kind == Kind::Aggregate { "update" } else { "eval" }
    }

    pub fn has_scratch(&self) -> bool {
        self.hooks().any(|method| !method.scratches.is_empty())
    }

    pub fn asyncness(&self) -> Option<Token![async]> {
        self.method("eval")?.signature.asyncness
    }

    /// The most calls in flight, for an `async` function.
    pub fn concurrency(&self) -> Option<usize> {
        const UNLESS_STATED: usize = 8;
        self.asyncness().map(|_| self.options.concurrency.as_ref().map_or(UNLESS_STATED, |count| count.value))
    }

    /// The name in SQL.
    pub fn name(&self) -> String {
        let own = self.ident.unraw().to_string();
        let own = if own.contains(char::is_uppercase) { own.to_snake_case() } else { own };
        self.options.name.as_ref().map_or(own, syn::LitStr::value)
    }
}

impl<'a> Method<'a> {
    fn new(signature: &'a Signature) -> Self {
        let parameter = |(position, typed): (usize, &'a PatType)| {
            let name =
                if let Pat::Ident(pattern) = &*typed.pat { pattern.ident.unraw().to_string() } else { String::new() };
            Parameter { name, ty: &typed.ty, position }
        };
        let typed = signature
            .inputs
            .iter()
            .filter_map(|input| if let FnArg::Typed(typed) = input { Some(typed) } else { None });
        let (scratches, parameters) = typed.enumerate().map(parameter).partition(Parameter::is_scratch);
        Self { role: signature.ident.unraw().to_string(), signature, parameters, scratches, is_mentioned: false }
    }

    pub fn ident(&self) -> &'a Ident {
        &self.signature.ident
    }

    /// The parameters before a trailing `&mut`, and that one.
    pub fn split_writer(&self) -> (&[Parameter<'a>], Option<&Parameter<'a>>) {
        match self.parameters.split_last() {
            Some((last, others)) if last.is_mutable() => (others, Some(last)),
            _ => (&self.parameters, None),
        }
    }

    /// The return type, or the name of a method that has none.
    pub fn result(&self) -> Extent {
        match &self.signature.output {
            ReturnType::Type(_, ty) => Extent::of(ty),
            ReturnType::Default => Extent::of(self.ident()),
        }
    }
}

impl Parameter<'_> {
    /// By its spelling, since a writer has the same shape and makes the function's result another thing.
    fn is_scratch(&self) -> bool {
        let Type::Reference(reference) = ungrouped(self.ty) else { return false };
        let Type::Path(path) = ungrouped(&reference.elem) else { return false };
        let name = path.path.segments.last();
        self.is_mutable() && name.is_some_and(|name| name.ident == "Scratch" && !name.arguments.is_empty())
    }

    /// The `T` of `&[T]`.
    pub fn element(&self) -> Option<&Type> {
        let Type::Reference(reference) = ungrouped(self.ty) else { return None };
        if let (Type::Slice(slice), None) = (ungrouped(&reference.elem), reference.mutability) {
            Some(&slice.elem)
        } else {
            None
        }
    }

    pub fn is_mutable(&self) -> bool {
        matches!(ungrouped(self.ty), Type::Reference(reference) if reference.mutability.is_some())
    }

    /// The type, or what it refers to if it is `&mut`.
    pub fn extent(&self) -> Extent {
        match ungrouped(self.ty) {
            Type::Reference(reference) if reference.mutability.is_some() => Extent::of(&reference.elem),
            ty => Extent::of(ty),
        }
    }
}
