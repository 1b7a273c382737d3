//! Parses the options of `#[udf(..)]`.

use proc_macro2::{Ident, TokenStream};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Attribute, Error, Expr, Item, LitStr, Meta, Token, Type, bracketed, parenthesized};

use crate::errors::{Errors, suggestion};
use crate::key::Key;

const OPTIONS: [&str; 10] =
    ["aggregate", "table", "name", "namespace", "overload", "unlisted", "output", "volatile", "exact", "factory"];

/// Each flag is kept as its token, to put errors on.
#[derive(Default)]
pub struct Options {
    pub aggregate: Option<Ident>,
    pub table: Option<Ident>,
    pub unlisted: Option<Ident>,
    pub volatile: Option<Ident>,
    pub exact: Option<Ident>,
    pub name: Option<LitStr>,
    pub namespace: Option<LitStr>,
    pub output: Option<Output>,
    pub factory: Option<LitStr>,
    pub lists: Vec<TypeList>,
    pub overloads: Vec<Overload>,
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
    pub key: Key,
    pub target: syn::Path,
    pub arguments: Vec<Expr>,
}

impl Options {
    /// Reads this attribute and takes any more that are stacked below it off the item.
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
        errors.finish(options)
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
    let key = errors.keep(Key::parse(inside.parse()?, parentheses.span));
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
