//! The options on a record's fields and an enum's variants.

use proc_macro2::Span;
use syn::ext::IdentExt;
use syn::{Attribute, Error, Ident, LitStr};

pub struct Member {
    /// In SQL.
    pub name: Option<(String, Span)>,
    pub is_skipped: bool,
}

impl Member {
    /// `attribute` is `record` or `variant`.
    pub fn read(attribute: &str, ident: Option<&Ident>, attributes: &[Attribute]) -> syn::Result<Self> {
        let mut member = Self { name: ident.map(|ident| (ident.unraw().to_string(), ident.span())), is_skipped: false };
        let may_skip = attribute == "record";
        for options in attributes.iter().filter(|options| options.path().is_ident(attribute)) {
            options.parse_nested_meta(|option| {
                if option.path.is_ident("skip") && may_skip {
                    member.is_skipped = true;
                } else if !option.path.is_ident("rename") {
                    return Err(
                        option.error(format!("expected `rename = \"..\"`{}", if may_skip { " or `skip`" } else { "" }))
                    );
                } else if ident.is_none() {
                    return Err(option.error("a tuple struct's fields have no names; give them all names"));
                } else {
                    let name: LitStr = option.value()?.parse()?;
                    if name.value().is_empty() || name.value().contains('\0') {
                        return Err(Error::new(name.span(), "a name cannot be empty or hold a NUL"));
                    }
                    member.name = Some((name.value(), name.span()));
                }
                Ok(())
            })?;
        }
        Ok(member)
    }
}

/// The names of the members that are not skipped.
pub fn distinct_names(members: &[Member]) -> syn::Result<Vec<&str>> {
    let mut names = Vec::new();
    for (name, span) in members.iter().filter(|member| !member.is_skipped).filter_map(|member| member.name.as_ref()) {
        if names.contains(&name.as_str()) {
            return Err(Error::new(*span, format!("the name `{name}` is used twice")));
        }
        names.push(name.as_str());
    }
    Ok(names)
}
