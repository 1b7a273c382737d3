//! States combine only with those of the same call.

use udf_runtime::{Argument, GroupStates};

use crate::support::*;

macro_rules! folds {
    ($($name:ident $fold:expr;)*) => {$(
        struct $name(i64);

        #[udf(aggregate)]
        impl $name {
            fn new(factor: i64) -> Self {
                Self(factor)
            }

            fn update(&self, state: &mut i64, n: i64) {
                *state = $fold(*state, n * self.0);
            }

            fn merge(state: &mut i64, other: &i64) {
                *state = $fold(*state, *other);
            }

            fn finish(state: &i64) -> i64 {
                *state
            }
        }
    )*};
}

folds! {
    ScaledSum i64::wrapping_add;
    ScaledMax i64::max;
}

fn states(registry: &Registry, name: &str, factor: i64) -> GroupStates {
    let call = registry.resolve(name, &[Type::Long.into(), Argument::from(Value::Long(factor))]).unwrap();
    let mut states = call.aggregate().unwrap().states(1).unwrap();
    states.update_row(&[Value::Long(5)], 0).unwrap();
    states
}

#[test]
fn another_function_or_constant_is_refused_linked_or_loaded() {
    for registry in [&*REGISTRY, &udf_runtime::abi::round_trip(&REGISTRY).unwrap()] {
        let mut sum = states(registry, "scaled_sum", 1);
        for (name, factor) in [("scaled_max", 1), ("scaled_sum", 2)] {
            let error = sum.combine(0, Some(&states(registry, name, factor)), 0).unwrap_err();
            assert_says(error, &["scaled_sum failed", "another aggregate", &format!("{name}(long, {factor})")]);
        }
        let distinct = sum.aggregate().distinct().unwrap().states(1).unwrap();
        assert_says(sum.combine(0, Some(&distinct), 0).unwrap_err(), &["another aggregate"]);
        sum.combine(0, Some(&states(registry, "scaled_sum", 1)), 0).unwrap();
        assert_eq!(sum.finish_row(0), Ok(Value::Long(10)));
    }
}

#[test]
fn the_same_call_from_another_registry_is_taken() {
    let mut sum = states(&REGISTRY, "scaled_sum", 2);
    sum.combine(0, Some(&states(&Registry::linked().unwrap(), "scaled_sum", 2)), 0).unwrap();
    assert_eq!(sum.finish_row(0), Ok(Value::Long(20)));
}
