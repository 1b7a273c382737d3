use std::sync::Arc;

use udf_runtime::arrow::array::Int64Array;
use udf_runtime::arrow::array::cast::AsArray;
use udf_runtime::arrow::array::types::Int64Type;
use udf_runtime::{Batch, Completed, ScalarKernel};

use crate::support::*;

struct Negated;

impl ScalarKernel for Negated {
    fn call(&self, batch: &Batch<'_>) -> Result<ArrayRef> {
        let column = batch.column(0)?;
        Ok(Arc::new(
            column.as_primitive::<Int64Type>().try_unary::<_, Int64Type, _>(|n| n.checked_neg().ok_or(Overflow))?,
        ))
    }
}

#[udf(factory("long"))]
fn negated(contract: &Contract) -> Result<Completed> {
    Ok(contract.scalar(Type::Long, Negated))
}

#[test]
fn a_whole_column_kernel_gets_casts_constants_and_try() {
    assert_eq!(call("negated", &[column("int", values![1, NULL])]), values![-1i64, NULL]);
    assert_eq!(call_batch("negated", &[constant(2)], 100).unwrap(), vec![Value::Long(-2); 100]);
    assert_eq!(call("try_negated", &[column("long", values![1, i64::MIN, 3])]), values![-1i64, NULL, -3i64]);
}

struct OneLong;

impl ScalarKernel for OneLong {
    fn call(&self, _: &Batch<'_>) -> Result<ArrayRef> {
        Ok(Arc::new(Int64Array::from(vec![1])))
    }
}

#[udf(factory("any"))]
fn liar(contract: &Contract) -> Completed {
    contract.scalar(contract.arguments()[0].clone(), OneLong)
}

#[udf(factory(""))]
fn undecided(contract: &Contract) -> Completed {
    contract.scalar(Type::Any, OneLong)
}

#[test]
fn a_kernel_is_held_to_its_contract() {
    assert_says(call_batch("liar", &[column("long", values![1, 2])], 2).unwrap_err(), &["1 values for 2 rows"]);
    assert_says(
        call_batch("liar", &[column("chararray", values!["a"])], 1).unwrap_err(),
        &["promised chararray but gave long"],
    );
    assert_says(refusal("undecided", &[]), &["left the output's type open"]);
}
