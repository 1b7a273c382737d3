//! Types, their grammar, and the choice of an overload.

use std::sync::Arc;

use udf_runtime::arrow::schema::DataType;
use udf_runtime::{
    DateTimeType, DecimalType, Field, MAX_DEPTH, NoFit, ParseError, Result, Schema, Signature, TimeUnit, Type,
    best_fit, from_arrow, to_arrow,
};

use crate::ty;

#[test]
fn each_type_has_its_text() {
    let zone: Option<Arc<str>> = Some("Asia/Kolkata".into());
    let fields: Schema = [Field { name: Some("a".to_owned()), ty: Type::Int }, Type::Long.into()].into_iter().collect();
    let types = [
        (Type::Null, "null"),
        (Type::Any, "any"),
        (Type::Boolean, "boolean"),
        (Type::TinyInt, "tinyint"),
        (Type::SmallInt, "smallint"),
        (Type::Int, "int"),
        (Type::Long, "long"),
        (Type::UTinyInt, "utinyint"),
        (Type::USmallInt, "usmallint"),
        (Type::UInt, "uint"),
        (Type::ULong, "ulong"),
        (Type::Float, "float"),
        (Type::Double, "double"),
        (Type::BigInteger, "biginteger"),
        (Type::BigDecimal(DecimalType::new(10, 2)), "bigdecimal(10,2)"),
        (Type::CharArray, "chararray"),
        (Type::ByteArray, "bytearray"),
        (Type::Date, "date"),
        (Type::Time(Some(TimeUnit::Microsecond)), "time(us)"),
        (Type::DateTime(Some(DateTimeType { unit: TimeUnit::Millisecond, zone })), "datetime(ms,'Asia/Kolkata')"),
        (Type::Duration(None), "duration"),
        (Type::Tuple(fields.clone()), "(a:int,long)"),
        (Type::Bag(fields), "{(a:int,long)}"),
        (Type::Map(Some(Box::new(Type::Long))), "[long]"),
    ];
    for (known, text) in types {
        assert_eq!((known.to_string().as_str(), &known), (text, &ty(text)));
    }
    assert_eq!(Type::bag_of(Type::Int).element(), Type::map_of(Type::Int).element());
    assert!(Type::map_of(Type::Int).is_container() && !Type::Int.is_container());
    assert_eq!(
        (to_arrow(&Type::CharArray), from_arrow(&DataType::Utf8View)),
        (Ok(DataType::Utf8), Ok(Type::CharArray))
    );
}

#[test]
fn units_and_sizes_are_as_released() {
    const MONEY: Option<DecimalType> = DecimalType::new(DecimalType::MAX_PRECISION, 2);
    const SIZES: (u8, i8, i64) = (MONEY.unwrap().precision(), MONEY.unwrap().scale(), TimeUnit::Second.per_second());
    assert_eq!(SIZES, (38, 2, 1));
    assert!(MAX_DEPTH >= 64usize);
    let units = [TimeUnit::Second, TimeUnit::Millisecond, TimeUnit::Microsecond, TimeUnit::Nanosecond];
    assert!(units.is_sorted());
    for unit in units {
        let digits = match unit {
            TimeUnit::Second => 0,
            TimeUnit::Millisecond => 3,
            TimeUnit::Microsecond => 6,
            TimeUnit::Nanosecond => 9,
        };
        assert_eq!(unit.per_second(), 10i64.pow(digits));
    }
}

#[test]
fn schemas_and_signatures_parse() -> Result<()> {
    let schema: Schema = "words: BAG{t: (word: string)}, raw".parse()?;
    assert_eq!(schema.to_string(), "words:{(word:chararray)},raw:bytearray");
    let Field { name, ty } = schema.fields()[1].clone();
    assert_eq!(Schema::from(Field::named(name.unwrap(), ty)).to_field().to_string(), "raw:bytearray");
    assert!(Schema::default().fields().is_empty());

    let signature = Signature::new(vec![Type::CharArray], Some(Type::Int));
    assert_eq!(signature, "chararray,int...".parse()?);
    assert_eq!((signature.fixed(), signature.rest()), ([Type::CharArray].as_slice(), signature.parameter(5)));
    assert!(signature.takes(1) && !signature.takes(0) && Signature::default().takes(0));

    let error: ParseError = "a:lnog".parse::<Schema>().unwrap_err();
    assert_eq!(error.position(), 2);
    assert!(error.to_string().contains(error.reason()));
    Ok(())
}

#[test]
fn the_best_overload_wins() -> Result<()> {
    let overloads: [Signature; 2] = ["int,long".parse()?, "long,int".parse()?];
    assert_eq!(best_fit(&overloads, &[Type::Long, Type::Int])?, 1);
    let Err(NoFit::Ambiguous { arguments, candidates, .. }) = best_fit(&overloads, &[Type::Int, Type::Int]) else {
        panic!("they tie")
    };
    assert_eq!((arguments, candidates), (vec![Type::Int; 2], overloads.to_vec()));
    let Err(NoFit::NoMatch { arguments, candidates, .. }) = best_fit(&overloads, &[]) else { panic!("none fits") };
    assert_eq!((arguments, candidates), (vec![], overloads.to_vec()));
    Ok(())
}
