//! Running calls, by batch and by row.

use std::fmt::Debug;

use udf_runtime::arrow::array::{ArrayRef, BooleanArray};
use udf_runtime::arrow::schema::{ArrowError, DataType, Fields};
use udf_runtime::*;

use crate::{LINKED, array, longs, ty, values};

const _: () = {
    const fn shared<T: Send + Sync + Debug + 'static>() {}
    const fn copied<T: Clone + Send + Sync + Debug + 'static>() {}
    const fn sent<T: Send + 'static>() {}

    shared::<Scalar>();
    copied::<(Aggregate, Table, Call, Argument, Contract, Input, TableChunk, Error)>();
    copied::<(Registry, Function, Overload, FuncSpec, HostNames, Value<'static>, Timestamp)>();
    sent::<(GroupStates, Window, TableRows, RowBuffer, Completed)>();
};

#[test]
fn a_scalar_runs_by_batch_and_by_row() -> Result<()> {
    let inputs = [Input::from(array("int", [0, 1, 2])).slice(1, 2), Input::Constant(array("long", [10]))];
    let call: Call = LINKED.resolve("plus", &[Argument::of(&inputs[0])?, Argument::of(&inputs[1])?])?;
    let scalar: Scalar = call.scalar()?;
    assert_eq!((scalar.resolved().function(), scalar.output()), (call.function(), &Field::named("plus", Type::Long)));
    assert_eq!((scalar.data_type(), scalar.may_keep_inputs()), (&DataType::Int64, false));
    assert_eq!(values(&scalar.call(&inputs, inputs[0].array().len())?), longs([11, 12]));

    let (row, mut buffer, mut out) = ([Value::Int(5), Value::Long(10)], RowBuffer::default(), Value::Null);
    assert_eq!(scalar.call_row(&row, &mut buffer)?, Value::Long(15));
    scalar.call_row_into(&row, &mut buffer, &mut out)?;
    assert_eq!(out, Value::Long(15));
    Ok(())
}

#[test]
fn planning_knows_types_and_constants() -> Result<()> {
    let price = Argument::column(ty("bigdecimal(9,2)"));
    assert_eq!((price.ty(), price.value()), (&ty("bigdecimal(9,2)"), None));
    assert_eq!(LINKED.resolve("round_to", &[price.clone(), Type::TinyInt.into()])?.missing_constant(), Some(1));
    for places in [Argument::constant(Type::Long, 1.into()), Argument::sample(1.into()), Value::from(1).into()] {
        let call = LINKED.function("round_to")?.resolve(&[price.clone(), places])?;
        assert_eq!((call.missing_constant(), call.overload().constant_count()), (None, 1));
        assert_eq!(call.planned_output()?.ty, ty("bigdecimal(38,1)"));
        let contract: &Contract = call.contract();
        assert_eq!((contract.name(), contract.arguments().len(), contract.row_arguments().len()), ("round_to", 2, 1));
        assert_eq!((contract.constant(0), contract.constant(1)), (None, Some(&Value::TinyInt(1))));
        assert_eq!(contract.decimal(0)?.precision(), 9);
    }
    assert!(LINKED.function("plus")?.explain(&[Type::Int.into(), Type::Long.into()])?.contains("long"));
    Ok(())
}

#[test]
fn states_update_merge_and_finish() -> Result<()> {
    let aggregate: Aggregate = LINKED.resolve("average", &[Type::Int.into()])?.aggregate()?;
    assert_eq!(aggregate.partial(), &aggregate.resolved().planned_partial()?);
    assert_eq!(aggregate.partial().to_string(), "total:biginteger,rows:long");
    assert_eq!((&aggregate.output().ty, aggregate.data_type()), (&Type::Double, &DataType::Float64));
    assert!(aggregate.retracts() && !aggregate.may_keep_inputs());

    let inputs = [Input::Column(array("int", [1, 3, 10, 99]))];
    let filter = BooleanArray::from(vec![true, true, true, false]);
    let mut states: GroupStates = aggregate.states(2)?;
    states.update(&inputs, 4, Groups::Each(&[0, 0, 1, 1]), Some(&filter))?;
    assert_eq!(values(&states.finish(Groups::Range(0..2))?), longs([2, 10]));
    states.retract(&[inputs[0].slice(0, 1)], 1, Groups::One(0), None)?;
    states.update_row(&[5.into()], 0)?;
    assert_eq!(states.finish_row(0)?, 4.into());

    let partials: ArrayRef = states.partials(Groups::Range(0..2))?;
    assert_eq!(partials.data_type(), states.aggregate().partial_data_type());
    let mut merged = aggregate.states(0)?;
    merged.resize(3)?;
    merged.merge(&partials, Groups::One(0))?;
    merged.combine(1, Some(&states), 1)?;
    merged.combine(2, None, 0)?;
    merged.reset(0)?;
    assert_eq!(merged.finish_row(0)?, Value::Null);
    merged.discard(1)?;
    assert_eq!((merged.groups(), values(&merged.finish(Groups::Range(0..2))?)), (2, longs([10, 6])));
    assert!(merged.size()? > 0);

    let mut distinct = aggregate.distinct()?.states(1)?;
    distinct.update(&[array("int", [1, 1, 1, 3]).into()], 4, Groups::One(0), None)?;
    assert_eq!(distinct.finish_row(0)?, 2.into());
    Ok(())
}

#[test]
fn a_window_slides() -> Result<()> {
    for name in ["plain_sum", "sliding_sum"] {
        let mut window: Window = LINKED.resolve(name, &[Type::Long.into()])?.aggregate()?.window()?;
        let rows = Input::from(array("long", [1, 2, 4]));
        window.add(&[rows.clone()], 3)?;
        window.add_row(&[8i64.into()])?;
        window.remove(&[rows.slice(0, 1)], 1)?;
        window.remove_row(&[2i64.into()])?;
        assert_eq!(window.value()?, 12.into());
        assert!(window.size()? > 0);
    }
    Ok(())
}

#[test]
fn a_table_function_gives_chunks() -> Result<()> {
    let table: Table = LINKED.resolve("lines", &[Type::CharArray.into()])?.table()?;
    let columns: Fields = table.columns();
    assert_eq!(columns.iter().map(|column| column.name().as_str()).collect::<Vec<_>>(), ["number", "text"]);
    assert_eq!(table.output().ty, ty("(number:long,text:chararray)"));
    assert_eq!(table.resolved().function().kind(), FunctionKind::Table);

    let mut rows: TableRows = table.open(&[array("chararray", ["a\nb", "c"]).into()], 2)?;
    let first = rows.next_chunk(1)?.unwrap();
    assert_eq!(values(&first.columns()?[1]), ["a".into()]);
    let TableChunk { source_rows, values, .. } = first;
    assert_eq!((source_rows, values.data_type()), (vec![0], table.data_type()));
    let rest = rows.collect::<Result<Vec<TableChunk>, Error>>()?;
    assert_eq!(rest.into_iter().flat_map(|chunk| chunk.source_rows).collect::<Vec<_>>(), [0, 1]);
    Ok(())
}

#[test]
fn errors_have_kinds() {
    let kinds = [
        (Error::planning("why"), ErrorKind::Planning),
        (Error::bad_row("why"), ErrorKind::Row),
        (Error::execution("why"), ErrorKind::Execution),
        (Error::new(ErrorKind::Panic, "why"), ErrorKind::Panic),
    ];
    for (error, kind) in kinds {
        assert_eq!((error.kind(), error.row(), error.to_string()), (kind, None, "why".to_owned()));
        assert_eq!(error.clone().at_row(3).row(), Some(3));
        assert!(error.in_function("named").to_string().contains("named"));
        assert!(error.in_argument("named", 0).to_string().contains("why"));
    }
    assert!(Error::from(ArrowError::ComputeError("why".into())).to_string().contains("why"));
    assert_eq!(guard(|| Ok(1)), Ok(1));
    assert_eq!(guard::<()>(|| Err(Overflow.into())).unwrap_err().kind(), ErrorKind::Row);
    assert_eq!(guard::<()>(|| panic!("why")).unwrap_err().kind(), ErrorKind::Panic);
    assert_eq!(LINKED.call("whole", &[array("chararray", ["1", "x"])]).unwrap_err().kind(), ErrorKind::Row);
    assert_eq!(LINKED.resolve("whole", &[]).unwrap_err().kind(), ErrorKind::Planning);
}
