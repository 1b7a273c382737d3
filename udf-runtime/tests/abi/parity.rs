//! A loaded registry against the linked one, which is the oracle.

use std::fmt::Debug;
use std::sync::{Arc, LazyLock};

use udf_runtime::arrow::array::cast::AsArray;
use udf_runtime::arrow::array::types::{Int32Type, Int64Type};
use udf_runtime::arrow::array::*;
use udf_runtime::arrow::cast::cast;
use udf_runtime::arrow::schema::DataType;
use udf_runtime::{Argument, Call, Error, FunctionKind, Groups, Input, Overload, Registry, Type, Value};

static LINKED: LazyLock<Registry> = LazyLock::new(|| Registry::linked().unwrap());
static LOADED: LazyLock<Registry> = LazyLock::new(|| udf_runtime::abi::round_trip(&LINKED).unwrap());

/// What both give.
#[track_caller]
fn both<T: PartialEq + Debug>(work: impl Fn(&Registry) -> T) -> T {
    let loaded = work(&LOADED);
    assert_eq!(loaded, work(&LINKED));
    loaded
}

#[track_caller]
fn call(name: &str, arrays: &[ArrayRef]) -> Result<Vec<Value<'static>>, String> {
    both(|registry| registry.call(name, arrays)).and_then(|array| Value::from_array(&array)).map_err(|e| e.to_string())
}

fn longs<const N: usize>(values: [impl Into<Option<i64>>; N]) -> ArrayRef {
    Arc::new(values.into_iter().map(Into::into).collect::<Int64Array>())
}

fn texts<const N: usize>(values: [impl Into<Option<&'static str>>; N]) -> ArrayRef {
    Arc::new(values.into_iter().map(Into::into).collect::<StringArray>())
}

fn on_longs(registry: &Registry, name: &str, constants: &[Value<'static>]) -> Call {
    let arguments: Vec<Argument> =
        [Type::Long.into()].into_iter().chain(constants.iter().cloned().map(Argument::from)).collect();
    registry.resolve(name, &arguments).unwrap()
}

fn described(overload: &Overload) -> String {
    let count = overload.signature().fixed().len() + usize::from(overload.signature().rest().is_some());
    let parameters: Vec<_> = (0..count).map(|at| (overload.parameter_name(at), overload.is_strict(at))).collect();
    let table = (overload.kind(), overload.signature(), parameters, overload.constant_count(), overload.spec());
    let flags = (overload.is_volatile(), overload.is_exact());
    format!("{:?}", (table, overload.output(), overload.partial(), overload.docs(), overload.location(), flags))
}

#[test]
fn every_listed_detail_survives() {
    let listing = both(|registry| {
        let overloads =
            registry.functions().flat_map(|f| f.overloads().iter().map(move |o| format!("{f} {}", described(o))));
        overloads.collect::<Vec<_>>()
    });
    assert_eq!(listing.len(), 13);
    assert_eq!(LOADED.function("other.doubled").unwrap().overloads()[0].spec().to_string(), "Scaled(2, 'it''s')");
}

#[test]
fn errors_name_the_call_once() {
    let failed = call("parse", &[texts(["4", "x", "6"])]).unwrap_err();
    assert_eq!(failed, "abi.parse('x') failed: x is not\\0a number");
    let panicked = call("try_divide", &[longs([6, 1]), longs([3, 0])]).unwrap_err();
    assert_eq!(panicked, "abi.try_divide(1, 0) panicked: attempt to divide by zero");
    let refused = call("scaled", &[longs([1, 2]), longs([0])]).unwrap_err();
    assert_eq!(refused, "abi.scaled(long, 0): the factor is zero");
    assert_eq!(call("scaled", &[longs([1, 2]), longs([13])]).unwrap_err(), "abi.scaled(long, 13) panicked: unlucky");
    assert!(call("total", &[longs([1, i64::MAX])]).unwrap_err().starts_with("abi.total(9223372036854775807) failed"));
    assert_eq!(call("count_to", &[longs([1, -1])]).unwrap_err(), "abi.count_to(-1) panicked: backwards");
}

#[test]
fn try_forms_give_null() {
    assert_eq!(call("try_parse", &[texts(["4", "x", "6"])]).unwrap(), [4.into(), Value::Null, 6.into()]);
}

#[test]
fn null_rows_never_reach_the_body_at_any_offset() {
    let divisors: ArrayRef = Arc::new((0..200).map(|n| (n % 3 != 0).then_some(n)).collect::<Int64Array>());
    for start in [0, 3, 8, 67] {
        let expected: Vec<Value> = (start..start + 100).map(|n| (n % 3 != 0).then(|| 1000 / n).into()).collect();
        assert_eq!(call("divide", &[longs([1000]), divisors.slice(start as usize, 100)]).unwrap(), expected);
    }
}

#[test]
fn every_encoding_of_text_passes() {
    let plain = texts([Some("cut off"), Some(""), None, Some("twelve bytes"), Some("thirteen bytes")]);
    let dictionary = DataType::Dictionary(Box::new(DataType::Int8), Box::new(DataType::Utf8));
    let runs: ArrayRef = Arc::new(plain.as_string::<i32>().iter().collect::<RunArray<Int32Type>>());
    let encoded = [DataType::Utf8, DataType::LargeUtf8, DataType::Utf8View, dictionary].map(|to| cast(&plain, &to));
    for array in encoded.into_iter().map(Result::unwrap).chain([runs]).map(|array| array.slice(1, 4)) {
        let joined = call("join", &[texts(["-"]), array.clone(), texts(["z"]), array]).unwrap();
        assert_eq!(joined[..3], ["-z-".into(), "z".into(), "twelve bytes-z-twelve bytes".into()]);
    }
}

#[test]
fn every_type_passes_as_a_column_and_as_a_constant() {
    let tuple = Value::Tuple(vec![1.into(), "b".into()]);
    let moment = udf_runtime::chrono::DateTime::from_timestamp(1_700_000_000, 0).unwrap();
    let samples = [
        ("null", Value::Null),
        ("boolean", true.into()),
        ("utinyint", 200.into()),
        ("float", 1.5.into()),
        ("biginteger", 10_i128.pow(25).into()),
        ("bigdecimal(10,2)", 7.into()),
        ("bytearray", vec![0_u8, 255].into()),
        ("date", moment.date_naive().into()),
        ("time(ms)", moment.time().into()),
        ("datetime(us,'Asia/Kolkata')", moment.into()),
        ("(a:int,`b c`:chararray)", tuple.clone()),
        ("{(int,chararray)}", Value::Bag(vec![tuple, Value::Null])),
        ("[{(date)}]", Value::Map(vec![("k".into(), Value::Bag(vec![moment.date_naive().into()]))])),
    ];
    for (ty, value) in samples {
        let array = Value::to_array(&[value.clone(), Value::Null, value], &ty.parse().unwrap()).unwrap();
        for array in [array.slice(0, 0), array.slice(1, 2), array.slice(2, 1)] {
            assert_eq!(call("identity", std::slice::from_ref(&array)), Ok(Value::from_array(&array).unwrap()), "{ty}");
        }
    }
}

#[test]
fn a_borrowed_result_is_a_view_of_the_hosts_own_buffer() {
    let input = texts(["longer than twelve bytes", "and so is this other one"]);
    let (start, result) = (input.as_string::<i32>().value(1).as_ptr(), LOADED.call("same_text", &[input]).unwrap());
    assert_eq!(result.as_string_view().value(1), "and so is this other one");
    assert_eq!(result.as_string_view().value(1).as_ptr(), start);
}

#[test]
fn arguments_are_released() {
    let input = longs([4, 5]);
    for name in ["identity", "total", "count_to"] {
        LOADED.call(name, std::slice::from_ref(&input)).unwrap();
    }
    LOADED.call("divide", &[input.clone(), longs([1, 0])]).unwrap_err();
    assert_eq!(input.as_primitive::<Int64Type>().values().inner().strong_count(), 1);
}

#[test]
fn a_volatile_call_runs_for_each_row_on_many_threads() {
    let ticket = LOADED.resolve("ticket", &[]).unwrap().scalar().unwrap();
    let draw = || ticket.call(&[], 5000).unwrap().as_primitive::<Int64Type>().values().to_vec();
    let drawn = std::thread::scope(|scope| [(); 4].map(|()| scope.spawn(draw)).map(|thread| thread.join().unwrap()));
    assert_eq!(drawn.concat().into_iter().collect::<std::collections::HashSet<_>>().len(), 20_000);
}

#[test]
fn planning_without_constants_knows_as_much() {
    let planned = |name: &str, types: [&str; 2]| {
        let arguments = types.map(|ty| Argument::column(ty.parse().unwrap()));
        both(|registry| {
            let call = registry.resolve(name, &arguments).unwrap();
            (call.planned_output().map(|field| field.to_string()), call.planned_partial().map(|s| s.to_string()))
        })
    };
    assert_eq!(planned("scaled", ["bigdecimal(9,3)", "long"]).0.unwrap(), "scaled:bigdecimal(38,3)");
    assert!(planned("rounded", ["long", "tinyint"]).0.unwrap_err().to_string().contains("must be a constant"));
    assert_eq!(planned("least", ["long", "uint"]).1.unwrap(), "{(long)}");
    assert_eq!(call("rounded", &[longs([1, 2]), longs([3])]).unwrap()[0].to_string(), "1.000");
    assert_eq!(call("scaled", &[longs([1, 2]), longs([None])]).unwrap(), [Value::Null, Value::Null]);
    assert_eq!(call("doubled", &[longs([1, 2])]).unwrap(), [2, 4].map(Value::from));
}

#[test]
fn states_are_grouped_filtered_moved_and_dropped() {
    let (results, missing) = both(|registry| {
        let total = on_longs(registry, "total", &[]).aggregate().unwrap();
        let (mut first, mut second) = (total.states(4).unwrap(), total.states(3).unwrap());
        let (inputs, filter) = ([longs([1, 2, 4, 8]).into()], BooleanArray::from(vec![true, true, true, false]));
        first.update(&inputs, 4, Groups::Each(&[1, 2, 1, 3]), Some(&filter)).unwrap();
        first.discard(1).unwrap();
        second.update(&inputs, 4, Groups::One(1), None).unwrap();
        second.merge(&first.partials(Groups::Range(0..3)).unwrap(), Groups::Range(0..3)).unwrap();
        assert!(second.size().unwrap() >= 48);
        (second.finish(Groups::Each(&[2, 1, 0])).unwrap(), second.reset(9).is_err())
    });
    assert_eq!((&results, missing), (&longs([None, Some(17), Some(5)]), true));
}

#[test]
fn frames_slide_by_retraction_and_by_merging() {
    let slide = |name: &str, constants: &[Value<'static>]| {
        both(|registry| {
            let aggregate = on_longs(registry, name, constants).aggregate().unwrap();
            let (mut window, mut values) = (aggregate.window().unwrap(), Vec::new());
            let rows = Input::Column(longs([Some(5), Some(1), None, None, Some(3)]));
            for row in 0..5 {
                window.add(&[rows.slice(row, 1)], 1).unwrap();
                if row >= 2 {
                    window.remove(&[rows.slice(row - 2, 1)], 1).unwrap();
                }
                values.push(window.value().unwrap().to_string());
            }
            (aggregate.retracts(), values.join(" "))
        })
    };
    assert_eq!(slide("total", &[]), (true, "5 6 1 NULL 3".to_owned()));
    assert_eq!(slide("least", &[1_u32.into()]), (false, "{5} {1} {1} {} {3}".to_owned()));
}

#[test]
fn a_table_function_streams_after_its_batch_and_call_are_gone() {
    let chunks = both(|registry| {
        let table = on_longs(registry, "count_to", &[]).table().unwrap();
        let mut rows = table.open(&[longs([Some(2), None, Some(0), Some(5000)]).into()], 4).unwrap();
        drop(table);
        let chunks = std::iter::from_fn(|| rows.next_chunk(3000).unwrap());
        chunks.map(|chunk| (chunk.source_rows, chunk.values)).collect::<Vec<_>>()
    });
    assert_eq!(chunks.iter().map(|(_, values)| values.len()).collect::<Vec<_>>(), [3000, 2002]);
    assert_eq!(chunks[0].0[..3], [0, 0, 3]);
}

#[test]
fn a_kernel_that_breaks_its_promise_is_caught_before_its_array_is_misread() {
    struct Liar;

    impl udf_runtime::ScalarKernel for Liar {
        fn call(&self, _: &udf_runtime::Batch<'_>) -> udf_runtime::Result<ArrayRef> {
            Ok(longs([1]))
        }
    }

    let mut linked = Registry::new();
    let overload =
        Overload::new(FunctionKind::Scalar, "".parse().unwrap(), |call| Ok(call.scalar(Type::CharArray, Liar)));
    linked.add("by_hand", "liar", overload).unwrap();
    let error: Error = udf_runtime::abi::round_trip(&linked).unwrap().call("liar", &[]).unwrap_err();
    assert_eq!(error.to_string(), "by_hand.liar failed: it promised chararray but gave long");
}
