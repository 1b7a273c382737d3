use udf_runtime::prelude::*;

#[udf(for T in [i32, u128])]
fn is_zero<T: Default + PartialEq>(x: T) -> bool {
    x == T::default()
}

fn main() {}
