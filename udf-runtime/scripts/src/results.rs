//! Checks what a script returned against its schema, once for all languages.

use std::borrow::Cow;
use std::fmt::{self, Write};
use std::sync::Arc;

use serde_json::value::RawValue;
use udf_runtime::arrow::array::{
    ArrayRef, BinaryArray, BooleanArray, Float64Array, Int32Array, Int64Array, StringArray,
};
use udf_runtime::arrow::buffer::{BooleanBufferBuilder, Buffer, NullBuffer, OffsetBuffer};
use udf_runtime::chrono::Utc;
use udf_runtime::{DateTimeType, Field, Interval, Type, Value};

use crate::named;
use crate::wire::Item;

/// The array for a packed list that needs no conversion.
pub(crate) fn unpacked(list: &Item<'_>, ty: &Type, nulls: Option<NullBuffer>) -> Option<ArrayRef> {
    Some(match (list, ty) {
        (Item::Holes(holes, list), _) => {
            let mut valid = BooleanBufferBuilder::new(0);
            valid.append_n(list.length()?, true);
            holes.iter().for_each(|hole| valid.set_bit(*hole, false));
            return unpacked(list, ty, Some(valid.finish().into()));
        }
        (Item::Booleans(values), Type::Boolean) => {
            Arc::new(BooleanArray::new(values.iter().map(|value| *value != 0).collect(), nulls))
        }
        (Item::Longs(values), Type::Long) => {
            Arc::new(Int64Array::new(values.iter().copied().map(i64::from_le_bytes).collect(), nulls))
        }
        (Item::Longs(values), Type::Int) => {
            let narrowed = values.iter().map(|value| i32::try_from(i64::from_le_bytes(*value)).ok());
            Arc::new(Int32Array::new(narrowed.collect::<Option<Vec<_>>>()?.into(), nulls))
        }
        (Item::Doubles(values), Type::Double) => {
            Arc::new(Float64Array::new(values.iter().copied().map(f64::from_le_bytes).collect(), nulls))
        }
        (Item::Texts(count, joined), Type::CharArray | Type::ByteArray) => {
            let (offsets, data) = separated(*count, joined.as_bytes());
            match ty {
                // SAFETY: the text was valid UTF-8 and is cut only at NULs; the offsets end at the data's end; and
                // the holes were counted against the same list.
                Type::CharArray => Arc::new(unsafe { StringArray::new_unchecked(offsets, data, nulls) }),
                _ => Arc::new(BinaryArray::new(offsets, data, nulls)),
            }
        }
        _ => return None,
    })
}

/// Takes out the NULs. It has no branch on the bytes, since most texts are too short to repay a search.
fn separated(count: usize, joined: &[u8]) -> (OffsetBuffer<i32>, Buffer) {
    let (mut offsets, mut data) = (vec![0; count + 1], vec![0; joined.len()]);
    let (mut row, mut length) = (1, 0);
    for byte in joined {
        data[length] = *byte;
        offsets[row] = length as i32;
        row += usize::from(*byte == 0);
        length += usize::from(*byte != 0);
    }
    offsets[count] = length as i32;
    data.truncate(length);
    (OffsetBuffer::new(offsets.into()), data.into())
}

/// The item as a value of the output's type, or what to tell the author.
pub(crate) fn checked<'a>(item: &Item<'a>, output: &Field) -> Result<Value<'a>, String> {
    convert(item, &output.ty).map_err(|misfit| {
        let whole = format!("the result {} does not fit the schema {output}", abridged(item));
        if std::ptr::eq(misfit, item) { whole } else { format!("{whole}, because of {}", abridged(misfit)) }
    })
}

/// The error is the part that does not fit.
fn convert<'a, 'i>(item: &'i Item<'a>, ty: &Type) -> Result<Value<'a>, &'i Item<'a>> {
    match (item, ty) {
        (Item::Plain(Value::Null), _) => Ok(Value::Null),
        (_, Type::Tuple(schema)) => tuple(item, schema.fields()).map(Value::Tuple),
        (Item::Plain(Value::CharArray(text)), Type::Json) => {
            serde_json::from_str::<&RawValue>(text).map(|_| text.clone().into()).map_err(|_| item)
        }
        (_, Type::Json) => json(item).map(|json| json.to_string().into()),
        (_, Type::Vector(..)) => convert(item, &ty.storage())?.cast(ty).map_err(|_| item),
        (Item::Map(entries), Type::KeyedMap(key_type, value_type)) => {
            let entry = |(key, value): &'i (Item<'a>, Item<'a>)| match convert(key, key_type)? {
                Value::Null => Err(key),
                key => Ok(Value::Tuple(vec![key, convert(value, value_type)?])),
            };
            entries.iter().map(entry).collect::<Result<_, _>>().map(Value::Bag)
        }
        (Item::Tuple(_) | Item::List(_) | Item::Labelled(_) | Item::Map(_), Type::Interval) => {
            let parts = [("months", Type::Int), ("days", Type::Int), ("nanoseconds", Type::Long)];
            match tuple(item, &parts.map(|(name, ty)| Field::named(name, ty)))?[..] {
                [Value::Int(months), Value::Int(days), Value::Long(nanoseconds)] => {
                    Ok(Interval { months, days, nanoseconds }.into())
                }
                _ => Err(item),
            }
        }
        (Item::Labelled(labelled), Type::Bag(_)) => convert(&labelled.1, ty),
        (Item::List(rows) | Item::Tuple(rows), Type::Bag(schema)) => {
            let row = |row: &'i Item<'a>| match (row, schema.fields()) {
                (Item::Plain(Value::Null), _) => Ok(Value::Null),
                (_, [only]) if !matches!(only.ty, Type::Tuple(_)) => only_field(row, only),
                (_, fields) => tuple(row, fields).map(Value::Tuple),
            };
            rows.iter().map(row).collect::<Result<_, _>>().map(Value::Bag)
        }
        (Item::Map(entries), Type::Map(Some(element))) => {
            let entry = |(key, value): &'i (Item<'a>, Item<'a>)| match convert(key, &Type::CharArray)? {
                Value::CharArray(key) => Ok((key, convert(value, element)?)),
                _ => Err(key),
            };
            entries.iter().map(entry).collect::<Result<_, _>>().map(Value::Map)
        }
        (Item::Plain(bytes @ Value::ByteArray(_)), Type::ByteArray) => Ok(bytes.clone()),
        (_, Type::ByteArray) => {
            let mut bytes = Vec::new();
            spell(item, &mut bytes).map(|()| bytes.into())
        }
        _ => scalar(item, ty).ok_or(item),
    }
}

/// A script's own lists and maps, for a `json` result.
fn json<'a, 'i>(item: &'i Item<'a>) -> Result<serde_json::Value, &'i Item<'a>> {
    Ok(match item {
        Item::Plain(Value::Null) => serde_json::Value::Null,
        Item::Plain(Value::Boolean(truth)) => (*truth).into(),
        Item::Plain(Value::CharArray(text)) => (**text).into(),
        Item::Plain(whole) if let Some(whole) = whole.as_integer() => {
            serde_json::Number::from_i128(whole).ok_or(item)?.into()
        }
        Item::Plain(number) => number.as_f64().and_then(serde_json::Number::from_f64).ok_or(item)?.into(),
        Item::List(items) | Item::Tuple(items) => items.iter().map(json).collect::<Result<_, _>>()?,
        Item::Map(entries) => {
            let entry = |(key, value): &'i (Item<'a>, Item<'a>)| Ok((key.text().ok_or(key)?, json(value)?));
            entries.iter().map(entry).collect::<Result<_, _>>()?
        }
        Item::Labelled(labelled) => {
            let fields = labelled.0.split('\0').zip(labelled.1.items().ok_or(item)?);
            fields.map(|(name, value)| Ok((name, json(value)?))).collect::<Result<_, _>>()?
        }
        _ => return Err(item),
    })
}

/// Parts that have names go by them, as in the runtime's rule for a tuple argument.
fn tuple<'a, 'i>(item: &'i Item<'a>, fields: &[Field]) -> Result<Vec<Value<'a>>, &'i Item<'a>> {
    let converted = |part: &dyn Fn(usize) -> &'i Item<'a>| {
        fields.iter().enumerate().map(|(place, field)| convert(part(place), &field.ty)).collect()
    };
    match (item, fields) {
        (_, [only]) => Ok(vec![only_field(item, only)?]),
        (Item::Tuple(items) | Item::List(items), _) if items.len() == fields.len() => converted(&|place| &items[place]),
        (Item::Labelled(labelled), _) => {
            let names = labelled.0.split('\0');
            let items = labelled.1.items().filter(|items| items.len() == fields.len()).ok_or(item)?;
            if named::are_in_place(names.clone(), fields) {
                return converted(&|place| &items[place]);
            }
            let order = named::by_name(names.map(Some), fields).ok_or(item)?;
            converted(&|place| &items[order[place]])
        }
        (Item::Map(entries), _) => {
            let order = named::by_name(entries.iter().map(|(key, _)| key.text()), fields).ok_or(item)?;
            converted(&|place| &entries[order[place]].1)
        }
        _ => Err(item),
    }
}

/// The field of a one-field tuple, which a script may also give bare.
fn only_field<'a, 'i>(item: &'i Item<'a>, field: &Field) -> Result<Value<'a>, &'i Item<'a>> {
    let is_its_name =
        |key: &Item<'_>| key.text().and_then(|key| named::place_of(key, std::slice::from_ref(field))).is_some();
    match (item.unlabelled(), &field.ty) {
        (Item::Tuple(items), ty) if items.len() == 1 => convert(&items[0], ty),
        (Item::List(items), ty) if items.len() == 1 && !matches!(ty, Type::Bag(_) | Type::Vector(..) | Type::Json) => {
            convert(&items[0], ty)
        }
        (Item::Map(entries), ty)
            if let [(key, value)] = &entries[..]
                && is_its_name(key) =>
        {
            match ty {
                // A bare map may have a key that is also its field's name.
                Type::Map(_) | Type::Json => convert(item, ty).or_else(|_| convert(value, ty)),
                _ => convert(value, ty),
            }
        }
        (_, ty) => convert(item, ty),
    }
}

fn scalar<'a>(item: &Item<'a>, ty: &Type) -> Option<Value<'a>> {
    let value = match (item, ty) {
        (Item::Plain(Value::ByteArray(Cow::Borrowed(bytes))), Type::CharArray) => str::from_utf8(bytes).ok()?.into(),
        // Python cannot tell `True` from 1 when it packs a column.
        (Item::Plain(Value::Boolean(value)), _) if *ty != Type::Boolean => i64::from(*value).into(),
        // Scripts compute in doubles or decimals whatever the schema says, so fractions are rounded.
        (Item::Plain(value @ (Value::Double(_) | Value::BigDecimal(_))), Type::Float | Type::Double) => {
            rounded(value.as_f64()?, ty)?
        }
        (Item::Huge(digits), Type::Float | Type::Double) => {
            let near: f64 = digits.parse().ok()?;
            let is_whole = digits.trim_start_matches('-').bytes().all(|digit| digit.is_ascii_digit());
            rounded(near, ty)
                .filter(|float| !is_whole || float.as_f64().is_some_and(|x| format!("{x:.0}") == *digits))?
        }
        (Item::Instant(at), Type::DateTime(Some(DateTimeType { zone: None, .. }))) => {
            Some(at.naive_utc()).filter(|_| at.offset().local_minus_utc() == 0)?.into()
        }
        (Item::Instant(at), _) => at.with_timezone(&Utc).into(),
        (Item::Plain(value), _) => value.clone(),
        _ => return None,
    };
    value.cast(ty).ok()
}

fn rounded(value: f64, ty: &Type) -> Option<Value<'static>> {
    match ty {
        Type::Float => Some(value as f32).filter(|float| float.is_finite() == value.is_finite()).map(Value::Float),
        _ => Some(Value::Double(value)),
    }
}

/// Pig's text for a value, which is what an untyped `bytearray` holds.
fn spell<'a, 'i>(item: &'i Item<'a>, out: &mut Vec<u8>) -> Result<(), &'i Item<'a>> {
    let separate = |position: usize, out: &mut Vec<u8>| out.extend((position > 0).then_some(b','));
    match item {
        Item::Plain(Value::Null) => {}
        Item::Plain(Value::CharArray(text)) => out.extend(text.as_bytes()),
        Item::Plain(Value::ByteArray(bytes)) => out.extend(bytes.iter()),
        Item::Plain(_) | Item::Instant(_) | Item::Huge(_) => out.extend(item.to_string().as_bytes()),
        Item::Labelled(labelled) => spell(&labelled.1, out)?,
        Item::Tuple(items) | Item::List(items) => {
            let is_bag = matches!(item, Item::List(_));
            out.push(if is_bag { b'{' } else { b'(' });
            for (position, item) in items.iter().enumerate() {
                let is_bare_row = is_bag && !matches!(item.unlabelled(), Item::Tuple(_));
                separate(position, out);
                out.extend(is_bare_row.then_some(b'('));
                spell(item, out)?;
                out.extend(is_bare_row.then_some(b')'));
            }
            out.push(if is_bag { b'}' } else { b')' });
        }
        Item::Map(entries) => {
            out.push(b'[');
            for (position, (key, value)) in entries.iter().enumerate() {
                separate(position, out);
                spell(key, out)?;
                out.push(b'#');
                spell(value, out)?;
            }
            out.push(b']');
        }
        _ => return Err(item),
    }
    Ok(())
}

/// The start of an item's text, however large the item is.
fn abridged(item: &Item<'_>) -> String {
    struct Start(String);

    impl Write for Start {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            let room = 200_usize.saturating_sub(self.0.len());
            self.0.extend(text.chars().take(room));
            text.chars().nth(room).map_or(Ok(()), |_| Err(fmt::Error))
        }
    }

    let mut start = Start(String::new());
    let ellipsis = write!(start, "{item}").map_or("...", |()| "");
    start.0 + ellipsis
}
