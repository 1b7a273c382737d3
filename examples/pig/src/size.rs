use udf_runtime::prelude::*;

/// The characters of a text, the bytes of a byte string, the elements of a container, or 1 for a number.
#[udf(overload(chararray) => StringSize)]
fn size(text: &str) -> i64 {
    text.chars().count() as i64
}

#[udf(name = "size", overload(bytearray) => ByteSize)]
fn byte_size(bytes: &[u8]) -> i64 {
    bytes.len() as i64
}

#[udf(name = "size", overload(tuple()) => TupleSize)]
fn tuple_size(tuple: Tuple) -> i64 {
    tuple.len() as i64
}

#[udf(name = "size", overload(bag{}) => BagSize)]
fn bag_size(bag: Bag<Any>) -> i64 {
    bag.len() as i64
}

#[udf(name = "size", overload(map[]) => MapSize)]
fn map_size(map: Map<Any>) -> i64 {
    map.len() as i64
}

#[udf(name = "size", for T in [i32, i64, f32, f64])]
fn number_size<T>(_number: T) -> i64 {
    1
}
