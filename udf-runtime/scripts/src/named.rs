//! Pairs the named parts of a result with the fields of its schema.

use udf_runtime::Field;

/// The field that `name` means: the one so named, or else the only one that differs by letter case or a qualifier.
pub(crate) fn place_of(name: &str, fields: &[Field]) -> Option<usize> {
    let names = || fields.iter().enumerate().filter_map(|(place, field)| Some((place, field.name.as_deref()?)));
    let is_alike = |own: &str| {
        own.eq_ignore_ascii_case(name) || own.rsplit_once("::").is_some_and(|(_, last)| last.eq_ignore_ascii_case(name))
    };
    names().find(|(_, own)| *own == name).map(|(place, _)| place).or_else(|| {
        let mut alike = names().filter(|(_, own)| is_alike(own));
        alike.next().filter(|_| alike.next().is_none()).map(|(place, _)| place)
    })
}

/// For each field, the position of its name, if the names are just those of the fields.
pub(crate) fn by_name<'a>(names: impl Iterator<Item = Option<&'a str>>, fields: &[Field]) -> Option<Vec<usize>> {
    let mut order = vec![None; fields.len()];
    for (position, name) in names.enumerate() {
        if order[place_of(name?, fields)?].replace(position).is_some() {
            return None;
        }
    }
    order.into_iter().collect()
}

/// Whether pairing by position puts nothing under the name of another part.
pub(crate) fn are_in_place<'a>(names: impl Iterator<Item = &'a str>, fields: &[Field]) -> bool {
    names.enumerate().all(|(position, name)| {
        fields.get(position).is_some_and(|field| field.name.as_deref() == Some(name))
            || place_of(name, fields).is_none_or(|place| place == position)
    })
}
