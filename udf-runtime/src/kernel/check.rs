//! The checks between items that run in constant evaluation, and so under `cargo check`.

use super::definition::{Definition, Supplied};
use crate::registry::FunctionKind;
use crate::types::{Kind, Refinement, Shape, Shapes};

/// The text of a compile error, or empty. Constant evaluation has no `format!`.
pub struct Complaint {
    bytes: [u8; 1024],
    len: usize,
}

impl Complaint {
    const NONE: Self = Self { bytes: [0; 1024], len: 0 };

    const fn say(mut self, parts: &[&str]) -> Self {
        let mut part = 0;
        while part < parts.len() {
            let text = parts[part].as_bytes();
            if self.len + text.len() <= self.bytes.len() {
                self.bytes.split_at_mut(self.len).1.split_at_mut(text.len()).0.copy_from_slice(text);
                self.len += text.len();
            }
            part += 1;
        }
        self
    }

    const fn shape(self, shape: &Shape) -> Self {
        match shape.bare() {
            Shape::Bag(number) if let Some(Refinement::Vector(length)) = shape.refinement() => {
                self.shape(number).say(&[if length.is_some() { "[N]" } else { "[]" }])
            }
            Shape::Bag(Shape::Tuple(_, Shapes(Some((key, Shapes(Some((value, _))))))))
                if shape.refinement().is_some() =>
            {
                self.say(&["["]).shape(key).say(&["#"]).shape(value).say(&["]"])
            }
            _ if let Some(refinement) = shape.refinement() => self.say(&[match refinement {
                Refinement::Json => "json",
                Refinement::Uuid => "uuid",
                _ => "enum(..)",
            }]),
            Shape::Rest(inner) => self.shape(inner).say(&["..."]),
            Shape::Tuple(_, fields) => self.say(&["("]).list(*fields, Shapes::NONE, 0).say(&[")"]),
            Shape::Bag(inner) => match inner.kind() {
                Kind::Any => self.say(&["{}"]),
                Kind::Tuple => self.say(&["{"]).shape(inner).say(&["}"]),
                _ => self.say(&["{("]).shape(inner).say(&[")}"]),
            },
            Shape::Map(inner) if !matches!(inner.kind(), Kind::Any) => self.say(&["["]).shape(inner).say(&["]"]),
            other => self.say(&[other.kind().text()]),
        }
    }

    const fn list(mut self, rows: Shapes, constants: Shapes, supplied: usize) -> Self {
        let mut position = 0;
        while let Some(shape) = parameter(rows, constants, supplied, position) {
            self = self.say(&[if position == 0 { "" } else { ", " }]).shape(shape);
            position += 1;
        }
        self
    }
}

/// Fails the compilation, unless the complaint is empty. The error underlines the call of this function.
#[track_caller]
pub const fn raise(complaint: Complaint) {
    if let Ok(text) = std::str::from_utf8(complaint.bytes.split_at(complaint.len).0)
        && !text.is_empty()
    {
        panic!("{}", text);
    }
}

/// The row parameters, then the constants that the FuncSpec leaves to the call.
const fn parameter(rows: Shapes, constants: Shapes, supplied: usize, position: usize) -> Option<&'static Shape> {
    match rows.slot(position) {
        None => constants.slot(position - rows.slots() + supplied),
        shape => shape,
    }
}

/// Whether `key` lists the parameters of `definition`. Trailing `Option` constants may be left out.
pub(crate) const fn key_fits(key: Shapes, definition: &Definition, supplied: usize) -> bool {
    let rows = definition.body.parameters;
    let mut position = 0;
    loop {
        match (parameter(rows, definition.constants, supplied, position), key.slot(position)) {
            (None, listed) => return listed.is_none(),
            (Some(shape), Some(listed)) if shape.admits(listed) => {}
            (Some(shape), None) if position >= rows.slots() && shape.takes_null() => {}
            _ => return false,
        }
        position += 1;
    }
}

/// Checks an overload's key against its target.
pub const fn key(key: Shapes, target: &[Definition], name: &str, supplied: usize) -> Complaint {
    let mut complaint = Complaint::NONE.say(&["this key is `("]).list(key, Shapes::NONE, 0);
    complaint = complaint.say(&[")`, but `", name, "` takes "]);
    let mut index = 0;
    while index < target.len() {
        let definition = &target[index];
        // Too many constructor arguments have their own message.
        if key_fits(key, definition, supplied) || supplied > definition.constants.slots() {
            return Complaint::NONE;
        }
        complaint = complaint.say(&[if index == 0 { "`(" } else { " or `(" }]);
        complaint = complaint.list(definition.body.parameters, definition.constants, supplied).say(&[")`"]);
        index += 1;
    }
    complaint
}

/// Checks that the targets of one table are all of its kind.
pub const fn kind(table: FunctionKind, target: &[Definition], name: &str) -> Complaint {
    let kind = target[0].kind;
    if kind as u8 == table as u8 {
        return Complaint::NONE;
    }
    let (is, wanted) = (kind.with_article(), table.with_article());
    Complaint::NONE.say(&["`", name, "` is ", is, ", but these overloads make ", wanted, "; give it a name of its own"])
}

/// Checks one constructor argument of a FuncSpec against `new`.
pub const fn supplied(argument: &Supplied, position: usize, target: &[Definition], name: &str) -> Complaint {
    let mut complaint = Complaint::NONE;
    let mut index = 0;
    while index < target.len() {
        let constants = target[index].constants;
        let start = Complaint::NONE.say(&["`", name]);
        complaint = match constants.slot(position) {
            Some(shape) if argument.fits(shape) => return Complaint::NONE,
            Some(shape) => {
                start.say(&["::new` takes `"]).shape(shape).say(&["` here, and this does not fit that type"])
            }
            None if position > constants.slots() => return Complaint::NONE,
            None if position == 0 => {
                start.say(&["` takes no constructor arguments; remove them, or take them in `new`"])
            }
            None => {
                start.say(&["::new` takes only `("]).list(Shapes::NONE, constants, 0).say(&[")`; remove this argument"])
            }
        };
        index += 1;
    }
    complaint
}

/// Checks an output schema, or the parameter that `same_as` names, against the return type.
pub const fn output(declared: &Shape, definition: &Definition) -> Complaint {
    let result = &definition.body.result;
    if result.admits(declared) {
        return Complaint::NONE;
    }
    let complaint = Complaint::NONE.say(&["this output is `"]).shape(declared);
    complaint.say(&["`, but the function returns `"]).shape(result).say(&["`"])
}

/// As [`output`], for a schema with a bare word in it. `spelled` is the schema with each field's type.
pub const fn output_with_bare_word(declared: &Shape, spelled: &str, definition: &Definition) -> Complaint {
    let result = &definition.body.result;
    if result.admits(declared) {
        return Complaint::NONE;
    }
    let complaint = Complaint::NONE.say(&["a bare word is a field's name, so this schema means `", spelled]);
    complaint.say(&["`, but the function returns `"]).shape(result).say(&["`; write `name:type`"])
}

/// Checks `output = same_as(..)`.
pub const fn same_as(position: usize, definition: &Definition) -> Complaint {
    match definition.body.parameters.slot(position) {
        Some(Shape::Rest(shape)) => output(shape, definition),
        Some(shape) => output(shape, definition),
        None => Complaint::NONE,
    }
}

/// Checks that `Rest` is only the whole of the last row parameter, with no constants after it.
pub const fn rest(position: usize, definition: &Definition, listed: bool) -> Complaint {
    let rows = definition.body.parameters;
    let Some(shape) = rows.slot(position) else { return Complaint::NONE };
    let is_rest = matches!(shape, Shape::Rest(_));
    Complaint::NONE.say(&[if shape.hides_rest() {
        "`Rest` cannot be inside another type; for nulls, write `Rest<Option<T>>`"
    } else if is_rest && position + 1 < rows.slots() {
        "`Rest` takes all the remaining arguments, so it must be the last parameter"
    } else if is_rest && listed && definition.constants.slots() > 0 {
        "constants follow the row arguments, so a call cannot give both `Rest` and constants; \
         mark this `unlisted` and supply the constants in an overload"
    } else {
        ""
    }])
}

/// Checks the default of the parameter at a position in the definition's names.
pub const fn default(position: usize, definition: &Definition, listed: bool) -> Complaint {
    let (Some(shape), Some(default)) = (definition.shape(position), definition.default(position)) else {
        return Complaint::NONE;
    };
    if matches!(shape, Shape::Rest(_) | Shape::Contract) {
        return Complaint::NONE.say(&["this parameter is not one argument of the call, so it cannot have a default"]);
    }
    if !default.fits(shape) {
        let hint = if default.is_none() { "; to take `None`, make it an `Option`" } else { "" };
        return Complaint::NONE
            .say(&["the parameter is `"])
            .shape(shape)
            .say(&["`, and this does not fit that type", hint]);
    }
    let (rows, mut later) = (definition.body.parameters.slots(), position + 1);
    while let Some(shape) = definition.shape(later) {
        // The table of an unlisted function may supply its constants.
        let may_be_left_out = later >= rows && (shape.takes_null() || matches!(shape, Shape::Contract) || !listed);
        if definition.default(later).is_some() {
            break;
        } else if !may_be_left_out {
            let name = definition.names[later];
            return Complaint::NONE.say(&[
                "`",
                name,
                "` comes later in a call and has no default; give it one, or put it first",
            ]);
        }
        later += 1;
    }
    Complaint::NONE
}

/// Checks that an `Any` in the result has a type: from an `Any` parameter or from `output`.
pub const fn any_result(definition: &Definition) -> Complaint {
    if !definition.body.result.has_any() || Shape::Tuple(&[], definition.body.parameters).has_any() {
        return Complaint::NONE;
    }
    Complaint::NONE.say(&["nothing says what type this result has; add `output = \"..\"` or a method `output`"])
}
