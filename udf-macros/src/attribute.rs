//! Parses the options of `#[udf(..)]`.

use proc_macro2::{Ident, TokenStream};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{
    Attribute, Error, Expr, FnArg, ImplItem, Item, LitFloat, LitInt, LitStr, Meta, MetaNameValue, Token, Type,
    bracketed, parenthesized,
};

use crate::errors::{Errors, suggestion};
use crate::key::OverloadKey;

const OPTIONS: [&str; 17] = [
    "aggregate",
    "table",
    "name",
    "namespace",
    "overload",
    "unlisted",
    "output",
    "volatile",
    "exact",
    "factory",
    "ordered",
    "storable",
    "batch",
    "concurrency",
    "secret",
    "innocuous",
    "check",
];

/// Each flag is kept as its token, to put errors on.
#[derive(Default)]
pub struct Options {
    pub aggregate: Option<Ident>,
    pub table: Option<Ident>,
    pub unlisted: Option<Ident>,
    pub volatile: Option<Ident>,
    pub exact: Option<Ident>,
    pub ordered: Option<Ident>,
    pub storable: Option<Ident>,
    pub secret: Option<Ident>,
    pub innocuous: Option<Ident>,
    pub batch: Option<Count>,
    pub concurrency: Option<Count>,
    pub check: Option<Check>,
    pub defaults: Vec<DefaultValue>,
    pub name: Option<LitStr>,
    pub namespace: Option<LitStr>,
    pub output: Option<Output>,
    pub factory: Option<LitStr>,
    pub lists: Vec<TypeList>,
    pub overloads: Vec<Overload>,
}

/// `batch = 500`
pub struct Count {
    pub option: Ident,
    pub value: usize,
}

/// `check(skip)` or `check(tolerance = 0.05)`
#[derive(Default)]
pub struct Check {
    pub skip: bool,
    pub tolerance: Option<f64>,
}

/// `#[udf(default = ..)]` on a parameter.
pub struct DefaultValue {
    pub method: Ident,
    /// Among the method's parameters after any `self`.
    pub position: usize,
    pub value: Expr,
}

pub enum Output {
    Schema(LitStr),
    SameAs(Ident),
}

/// `for T in [..]`
pub struct TypeList {
    pub parameter: Ident,
    pub types: Vec<Type>,
}

/// `overload(..) => Target(..)`
pub struct Overload {
    pub key: OverloadKey,
    pub target: syn::Path,
    pub arguments: Vec<Expr>,
}

impl Options {
    /// Reads this attribute and takes any more off the item: those stacked below it, and those on its parameters.
    pub fn gather(first: TokenStream, item: &mut Item) -> syn::Result<Self> {
        let mut none = Vec::new();
        let attributes = match item {
            Item::Fn(item) => &mut item.attrs,
            Item::Impl(item) => &mut item.attrs,
            Item::Struct(item) => &mut item.attrs,
            _ => &mut none,
        };
        let stacked: Vec<Attribute> = attributes.extract_if(.., |attribute| is_udf(attribute)).collect();
        let (mut options, mut errors) = (Self::default(), Errors::default());
        let mut lists = vec![first];
        for attribute in stacked {
            match attribute.meta {
                Meta::List(list) => lists.push(list.tokens),
                Meta::Path(_) => {}
                Meta::NameValue(pair) => errors.add(pair, "write the options in parentheses: `#[udf(..)]`"),
            }
        }
        for list in lists {
            let outcome = (|input: ParseStream| options.parse_list(input, &mut errors)).parse2(list);
            errors.keep(outcome);
        }
        let signatures = match item {
            Item::Fn(function) => vec![&mut function.sig],
            Item::Impl(block) => {
                let items = block.items.iter_mut();
                items
                    .filter_map(|item| if let ImplItem::Fn(method) = item { Some(&mut method.sig) } else { None })
                    .collect()
            }
            _ => Vec::new(),
        };
        signatures.into_iter().for_each(|signature| options.take_defaults(signature, &mut errors));
        errors.finish(options)
    }

    fn take_defaults(&mut self, signature: &mut syn::Signature, errors: &mut Errors) {
        let inputs = signature.inputs.iter_mut();
        let parameters = inputs.filter_map(|input| if let FnArg::Typed(typed) = input { Some(typed) } else { None });
        for (position, parameter) in parameters.enumerate() {
            for (count, attribute) in parameter.attrs.extract_if(.., |attribute| is_udf(attribute)).enumerate() {
                match attribute.parse_args::<MetaNameValue>() {
                    Ok(_) if count > 0 => errors.add(attribute, "this parameter already has a default; remove one"),
                    Ok(MetaNameValue { path, value, .. }) if path.is_ident("default") => {
                        self.defaults.push(DefaultValue { method: signature.ident.clone(), position, value });
                    }
                    _ => errors.add(attribute, "a parameter has one option, as in `#[udf(default = 4)]`"),
                }
            }
        }
    }

    fn parse_list(&mut self, input: ParseStream, errors: &mut Errors) -> syn::Result<()> {
        while !input.is_empty() {
            self.parse_one(input, errors)?;
            if !input.is_empty() {
                expect::<Token![,]>(input, "expected `,` between options")?;
            }
        }
        Ok(())
    }

    fn parse_one(&mut self, input: ParseStream, errors: &mut Errors) -> syn::Result<()> {
        let word = Ident::parse_any(input)
            .map_err(|error| Error::new(error.span(), "expected an option, such as `name = \"..\"` or `aggregate`"))?;
        let is_repeated = match word.to_string().as_str() {
            "aggregate" => self.aggregate.replace(word.clone()).is_some(),
            "table" => self.table.replace(word.clone()).is_some(),
            "unlisted" => self.unlisted.replace(word.clone()).is_some(),
            "volatile" => self.volatile.replace(word.clone()).is_some(),
            "exact" => self.exact.replace(word.clone()).is_some(),
            "ordered" => self.ordered.replace(word.clone()).is_some(),
            "storable" => self.storable.replace(word.clone()).is_some(),
            "secret" => self.secret.replace(word.clone()).is_some(),
            "innocuous" => self.innocuous.replace(word.clone()).is_some(),
            "batch" => self.batch.replace(count(input, &word)?).is_some(),
            "concurrency" => self.concurrency.replace(count(input, &word)?).is_some(),
            "check" => self.check.replace(check(input, &word)?).is_some(),
            "default" => {
                return Err(Error::new(
                    word.span(),
                    "`default` goes on a parameter, as in `#[udf(default = 4)] keep: i64`",
                ));
            }
            "name" => self.name.replace(text(input, &word)?).is_some(),
            "namespace" => self.namespace.replace(text(input, &word)?).is_some(),
            "output" => self.output.replace(output(input)?).is_some(),
            "factory" => self.factory.replace(factory(input, &word)?).is_some(),
            "for" => {
                self.lists.push(type_list(input)?);
                false
            }
            "overload" => {
                self.overloads.extend(overload(input, errors)?);
                false
            }
            unknown => {
                let hint = suggestion(
                    unknown,
                    OPTIONS,
                    &format!(
                        "the options are {} and `for T in [..]`",
                        OPTIONS.map(|option| format!("`{option}`")).join(", ")
                    ),
                );
                return Err(Error::new(word.span(), format!("unknown option `{unknown}`{hint}")));
            }
        };
        if is_repeated {
            errors.add(&word, format!("`{word}` is given twice; remove one"));
        }
        Ok(())
    }
}

pub fn is_udf(attribute: &Attribute) -> bool {
    attribute.path().segments.last().is_some_and(|segment| segment.ident == "udf")
}

fn expect<T: Parse>(input: ParseStream, message: &str) -> syn::Result<T> {
    input.parse().map_err(|error| Error::new(error.span(), message))
}

fn text(input: ParseStream, option: &Ident) -> syn::Result<LitStr> {
    let message = format!("expected `{option} = \"..\"`");
    expect::<Token![=]>(input, &message)?;
    expect(input, &message)
}

fn count(input: ParseStream, option: &Ident) -> syn::Result<Count> {
    const MOST: usize = 1_000_000;
    let message = format!("expected a number from 1 to {MOST}, as in `{option} = 16`");
    input.parse::<Token![=]>().map_err(|_| Error::new(option.span(), &message))?;
    let literal: LitInt = expect(input, &message)?;
    let value = literal.base10_parse().ok().filter(|value| (1..=MOST).contains(value));
    Ok(Count { option: option.clone(), value: value.ok_or_else(|| Error::new(literal.span(), message))? })
}

fn check(input: ParseStream, option: &Ident) -> syn::Result<Check> {
    const USAGE: &str = "expected `check(skip)` or `check(tolerance = 0.05)`";
    if !input.peek(syn::token::Paren) {
        return Err(Error::new(option.span(), USAGE));
    }
    let inside;
    parenthesized!(inside in input);
    let word: Ident = expect(&inside, USAGE)?;
    let check = if word == "skip" {
        Check { skip: true, ..Check::default() }
    } else if word == "tolerance" {
        expect::<Token![=]>(&inside, USAGE)?;
        let message = "a tolerance is a fraction above 0 and below 1, such as 0.05";
        let literal: LitFloat = expect(&inside, message)?;
        let fraction = literal.base10_parse().ok().filter(|fraction| 0.0 < *fraction && *fraction < 1.0);
        Check { tolerance: Some(fraction.ok_or_else(|| Error::new(literal.span(), message))?), ..Check::default() }
    } else {
        return Err(Error::new(word.span(), USAGE));
    };
    if inside.is_empty() { Ok(check) } else { Err(inside.error(USAGE)) }
}

fn output(input: ParseStream) -> syn::Result<Output> {
    const USAGE: &str = "expected `output = \"schema\"` or `output = same_as(parameter)`";
    expect::<Token![=]>(input, USAGE)?;
    if input.peek(LitStr) {
        let text: LitStr = input.parse()?;
        if text.value().trim().is_empty() {
            return Err(Error::new(text.span(), "an output needs at least one field, as in `\"total:long\"`"));
        }
        return Ok(Output::Schema(text));
    }
    let word: Ident = expect(input, USAGE)?;
    if word != "same_as" || !input.peek(syn::token::Paren) {
        return Err(Error::new(word.span(), USAGE));
    }
    let inside;
    parenthesized!(inside in input);
    expect(&inside, USAGE).map(Output::SameAs)
}

fn factory(input: ParseStream, word: &Ident) -> syn::Result<LitStr> {
    const USAGE: &str = "expected a signature, as in `factory(\"chararray,long\")`";
    if !input.peek(syn::token::Paren) {
        return Err(Error::new(word.span(), USAGE));
    }
    let inside;
    parenthesized!(inside in input);
    expect(&inside, USAGE)
}

fn type_list(input: ParseStream) -> syn::Result<TypeList> {
    const USAGE: &str = "expected a list of Rust types, as in `for T in [i32, i64]`";
    let parameter = expect(input, USAGE)?;
    expect::<Token![in]>(input, USAGE)?;
    if !input.peek(syn::token::Bracket) {
        return Err(input.error(USAGE));
    }
    let inside;
    let brackets = bracketed!(inside in input);
    let types: Vec<Type> = Punctuated::<Type, Token![,]>::parse_terminated(&inside)?.into_iter().collect();
    if types.is_empty() {
        return Err(Error::new(brackets.span.join(), "this list is empty; name at least one type"));
    }
    Ok(TypeList { parameter, types })
}

/// A bad key is noted in `errors`, and parsing goes on to the next.
fn overload(input: ParseStream, errors: &mut Errors) -> syn::Result<Option<Overload>> {
    const USAGE: &str = "expected a key and its target, as in `overload(chararray, int) => Target`";
    if !input.peek(syn::token::Paren) {
        return Err(input.error(USAGE));
    }
    let inside;
    let parentheses = parenthesized!(inside in input);
    let key = errors.keep(OverloadKey::parse(inside.parse()?, parentheses.span));
    input.parse::<Token![=>]>().map_err(|_| Error::new(parentheses.span.join(), USAGE))?;
    let target = expect(input, USAGE)?;
    let mut arguments = Vec::new();
    if input.peek(syn::token::Paren) {
        let inside;
        parenthesized!(inside in input);
        arguments.extend(Punctuated::<Expr, Token![,]>::parse_terminated(&inside)?);
    }
    Ok(key.map(|key| Overload { key, target, arguments }))
}
