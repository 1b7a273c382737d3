//! The type model.

use std::sync::Arc;

use crate::Kind;

/// How many containers may lie inside one another.
pub const MAX_DEPTH: usize = 64;

/// The most numbers in a vector of fixed length. DuckDB allows no more.
#[doc(hidden)]
pub const MAX_VECTOR_LENGTH: usize = 100_000;

/// The logical type of a value, whatever its encoding.
///
/// A `None` or an empty container is open: that part is not known, or any will do.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Type {
    /// `null`: the type of an untyped NULL.
    Null,
    /// `any`: every type.
    Any,
    /// `boolean`
    Boolean,
    /// `tinyint`: 8 bits.
    TinyInt,
    /// `smallint`: 16 bits.
    SmallInt,
    /// `int`: 32 bits.
    Int,
    /// `long`: 64 bits.
    Long,
    /// `utinyint`
    UTinyInt,
    /// `usmallint`
    USmallInt,
    /// `uint`
    UInt,
    /// `ulong`
    ULong,
    /// `float`
    Float,
    /// `double`
    Double,
    /// `biginteger`: up to 38 digits.
    BigInteger,
    /// `bigdecimal` or `bigdecimal(10,2)`
    BigDecimal(Option<DecimalType>),
    /// `chararray`: UTF-8 text.
    CharArray,
    /// `bytearray`: bytes, or text of unknown type.
    ByteArray,
    /// `date`
    Date,
    /// `time` or `time(us)`
    Time(Option<TimeUnit>),
    /// `datetime`, `datetime(ms)` or `datetime(us,'Asia/Kolkata')`
    DateTime(Option<DateTimeType>),
    /// `duration` or `duration(s)`
    Duration(Option<TimeUnit>),
    /// `(a:int,b:long)`
    Tuple(Schema),
    /// `{(a:int,b:long)}`: a list of tuples.
    Bag(Schema),
    /// `[long]`: a map with text keys.
    Map(Option<Box<Type>>),
    /// `[long#double]`: a map whose keys are not text. Its values are bags of a key and a value.
    KeyedMap(Box<Type>, Box<Type>),
    /// `float[]` or `float[768]`: a bag of numbers with no null, and perhaps of one length.
    Vector(Box<Type>, Option<usize>),
    /// `interval`: months, days and nanoseconds.
    Interval,
    /// `uuid`. Its values are 16 bytes.
    Uuid,
    /// `json`. Its values are text.
    Json,
    /// `enum('low','high')`. Its values are these texts.
    Enum(Vec<String>),
}

impl Type {
    /// A bag of `element`s. A tuple's fields become the bag's; any other type is its one field.
    pub fn bag_of(element: Type) -> Type {
        match element {
            Type::Tuple(fields) => Type::Bag(fields),
            other => Type::Bag(other.into()),
        }
    }

    /// A map from text to `value`.
    pub fn map_of(value: Type) -> Type {
        Type::Map(Some(Box::new(value)))
    }

    /// A map from `key` to `value`. Keys that are text of any sort give a [`Map`](Type::Map).
    pub fn map_from(key: Type, value: Type) -> Type {
        match *key.storage() {
            Type::CharArray | Type::Null => Type::map_of(value),
            _ => Type::KeyedMap(Box::new(key), Box::new(value)),
        }
    }

    /// The type of a bag's elements or a map's values; `None` for an open container or any other type.
    ///
    /// The elements of a one-field bag are that field's values, unless the field is itself a tuple.
    pub fn element(&self) -> Option<Type> {
        match self {
            Type::Bag(schema) => match schema.fields() {
                [] => None,
                [only] if !matches!(only.ty, Type::Tuple(_)) => Some(only.ty.clone()),
                _ => Some(Type::Tuple(schema.clone())),
            },
            Type::Map(value) => value.as_deref().cloned(),
            Type::KeyedMap(..) | Type::Vector(..) => self.storage().element(),
            _ => None,
        }
    }

    /// Whether this is a tuple, a bag or a map.
    pub fn is_container(&self) -> bool {
        matches!(Kind::of(self), Kind::Tuple | Kind::Bag | Kind::Map)
    }
}

/// The precision and scale of a decimal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DecimalType {
    precision: u8,
    scale: i8,
}

impl DecimalType {
    /// The most digits that a decimal holds.
    pub const MAX_PRECISION: u8 = 38;

    /// `precision` digits, `scale` of them after the point.
    ///
    /// `None` unless the precision is 1 to 38 and the scale lies between -38 and the precision.
    pub const fn new(precision: u8, scale: i8) -> Option<Self> {
        if precision == 0
            || precision > Self::MAX_PRECISION
            || scale > precision as i8
            || scale < -(Self::MAX_PRECISION as i8)
        {
            return None;
        }
        Some(Self { precision, scale })
    }

    /// The number of digits.
    pub const fn precision(self) -> u8 {
        self.precision
    }

    /// The number of digits after the point.
    pub const fn scale(self) -> i8 {
        self.scale
    }
}

/// The resolution of a time, a datetime or a duration. Finer units compare greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum TimeUnit {
    /// `s`
    Second,
    /// `ms`
    Millisecond,
    /// `us`
    Microsecond,
    /// `ns`
    Nanosecond,
}

impl TimeUnit {
    /// How many of this unit make a second.
    pub const fn per_second(self) -> i64 {
        match self {
            TimeUnit::Second => 1,
            TimeUnit::Millisecond => 1_000,
            TimeUnit::Microsecond => 1_000_000,
            TimeUnit::Nanosecond => 1_000_000_000,
        }
    }

    pub(crate) const fn symbol(self) -> &'static str {
        match self {
            TimeUnit::Second => "s",
            TimeUnit::Millisecond => "ms",
            TimeUnit::Microsecond => "us",
            TimeUnit::Nanosecond => "ns",
        }
    }
}

/// The unit and zone of a datetime.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct DateTimeType {
    /// The resolution.
    pub unit: TimeUnit,
    /// An IANA name or an offset such as `+05:30`. Without one, values are wall-clock readings.
    pub zone: Option<Arc<str>>,
}

/// One field of a schema.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Field {
    /// The name, if it has one. Letter case counts.
    pub name: Option<String>,
    /// The type.
    pub ty: Type,
}

impl Field {
    /// A field with a name.
    pub fn named(name: impl Into<String>, ty: Type) -> Self {
        Self { name: Some(name.into()), ty }
    }
}

impl From<Type> for Field {
    fn from(ty: Type) -> Self {
        Self { name: None, ty }
    }
}

/// A list of fields, such as `word:chararray,num:long`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Schema {
    fields: Vec<Field>,
}

impl Schema {
    /// The fields, in order.
    pub fn fields(&self) -> &[Field] {
        &self.fields
    }

    /// The one value that this schema describes: its only field, or a tuple of them all.
    pub fn to_field(&self) -> Field {
        match self.fields() {
            [only] => only.clone(),
            _ => Type::Tuple(self.clone()).into(),
        }
    }
}

impl<F: Into<Field>> FromIterator<F> for Schema {
    fn from_iter<I: IntoIterator<Item = F>>(fields: I) -> Self {
        Self { fields: fields.into_iter().map(Into::into).collect() }
    }
}

impl From<Field> for Schema {
    fn from(field: Field) -> Self {
        Self { fields: vec![field] }
    }
}

impl From<Type> for Schema {
    fn from(ty: Type) -> Self {
        Field::from(ty).into()
    }
}

/// The parameter types of one overload, such as `chararray,int...`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Signature {
    fixed: Vec<Type>,
    rest: Option<Type>,
}

impl Signature {
    /// The `fixed` parameters, then zero or more of `rest`.
    pub fn new(fixed: Vec<Type>, rest: Option<Type>) -> Self {
        Self { fixed, rest }
    }

    /// The parameters that every call has.
    pub fn fixed(&self) -> &[Type] {
        &self.fixed
    }

    /// The type of the variadic tail.
    pub fn rest(&self) -> Option<&Type> {
        self.rest.as_ref()
    }

    /// The parameter that takes the argument at `position`.
    pub fn parameter(&self, position: usize) -> Option<&Type> {
        self.fixed.get(position).or(self.rest.as_ref())
    }

    /// Whether a call may have `count` arguments.
    pub fn takes(&self, count: usize) -> bool {
        count == self.fixed.len() || (count > self.fixed.len() && self.rest.is_some())
    }
}

/// The types that one word names, canonical names first.
pub(crate) const KEYWORDS: &[(&str, Type)] = &[
    ("boolean", Type::Boolean),
    ("int", Type::Int),
    ("long", Type::Long),
    ("float", Type::Float),
    ("double", Type::Double),
    ("biginteger", Type::BigInteger),
    ("bigdecimal", Type::BigDecimal(None)),
    ("chararray", Type::CharArray),
    ("bytearray", Type::ByteArray),
    ("datetime", Type::DateTime(None)),
    ("tinyint", Type::TinyInt),
    ("smallint", Type::SmallInt),
    ("utinyint", Type::UTinyInt),
    ("usmallint", Type::USmallInt),
    ("uint", Type::UInt),
    ("ulong", Type::ULong),
    ("date", Type::Date),
    ("time", Type::Time(None)),
    ("duration", Type::Duration(None)),
    ("interval", Type::Interval),
    ("uuid", Type::Uuid),
    ("json", Type::Json),
    ("any", Type::Any),
    ("null", Type::Null),
    ("tuple", Type::Tuple(Schema { fields: Vec::new() })),
    ("bag", Type::Bag(Schema { fields: Vec::new() })),
    ("map", Type::Map(None)),
    ("bool", Type::Boolean),
    ("integer", Type::Int),
    ("bigint", Type::Long),
    ("real", Type::Float),
    ("decimal", Type::BigDecimal(None)),
    ("string", Type::CharArray),
    ("text", Type::CharArray),
    ("varchar", Type::CharArray),
    ("blob", Type::ByteArray),
    ("binary", Type::ByteArray),
    ("timestamp", Type::DateTime(None)),
];

/// Whether `word` is one of Pig's ten scalar names: the only bare words that are types in a schema.
pub(crate) fn is_pig_scalar(word: &str) -> bool {
    KEYWORDS[..10].iter().any(|(name, _)| name.eq_ignore_ascii_case(word))
}

/// What a bare word means where a field is expected.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum BareWords {
    /// In a schema: the name of a `bytearray` field, as in Pig.
    AreNames,
    /// In a type or a signature.
    AreTypes,
}
