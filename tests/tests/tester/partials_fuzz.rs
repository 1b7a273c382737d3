//! A damaged partial state is merged or refused by name, and never read out of bounds.

use fastrand::Rng;
use udf_runtime::arrow::array::{ArrayRef, new_null_array};
use udf_runtime::{Aggregate, Argument, Error, ErrorKind, Groups, Registry, Type, Value, from_arrow};

use crate::column;

/// Aggregates with each kind of state, plain and DISTINCT, and a true partial state of each.
fn aggregates() -> Vec<(Aggregate, Value<'static>)> {
    let numbers = |count: i64| (0..count).map(Value::from).collect::<Vec<_>>();
    let moments = || {
        ["2025-01-01T00:00:00", "2025-01-02T00:00:00"]
            .map(|text| Value::from(text).cast(&Type::DateTime(None)).unwrap())
            .to_vec()
    };
    let calls = [
        ("pig.avg", "long", numbers(3), None),
        ("pig.count", "long", numbers(3), None),
        ("pig.sum", "long", numbers(3), None),
        ("pig.sum", "biginteger", vec![5_i128.into()], None),
        ("pig.max", "chararray", vec!["é".into()], None),
        ("practical.sessionize", "datetime(us)", moments(), Some("1 hour")),
        ("practical.approx_count_distinct", "long", numbers(3), None),
        ("practical.approx_count_distinct", "long", numbers(30), None),
        ("practical.approx_count_distinct", "long", numbers(600), None),
        ("bags.gather", "{({(chararray)})}", vec![Value::Bag(vec![Value::Bag(vec!["a".into()])])], None),
        ("views.collect", "[long]", vec![Value::Map(vec![("k".into(), 1_i64.into())])], None),
    ];
    let registry = Registry::linked().unwrap();
    let mut aggregates = Vec::new();
    for (name, ty, rows, constant) in calls {
        let mut arguments = vec![Argument::column(ty.parse().unwrap())];
        arguments.extend(constant.map(|text| Value::from(text).into()));
        let plain = registry.resolve(name, &arguments).unwrap().aggregate().unwrap();
        for aggregate in (rows.len() < 10).then(|| plain.distinct().unwrap()).into_iter().chain([plain]) {
            let mut states = aggregate.states(1).unwrap();
            rows.chunks(1).for_each(|row| states.update_row(row, 0).unwrap());
            let partial = Value::from_array(&states.partials(Groups::One(0)).unwrap()).unwrap().remove(0);
            aggregates.push((aggregate, partial));
        }
    }
    aggregates
}

fn damage(value: &mut Value<'static>, rng: &mut Rng) {
    match value {
        _ if rng.usize(..6) == 0 => *value = Value::Null,
        Value::Bag(parts) if !parts.is_empty() && rng.usize(..4) == 0 => parts.push(parts[0].clone()),
        Value::Tuple(parts) | Value::Bag(parts) => rng.choice(parts).into_iter().for_each(|part| damage(part, rng)),
        Value::Map(entries) => rng.choice(entries).into_iter().for_each(|(_, part)| damage(part, rng)),
        Value::ByteArray(bytes) if rng.usize(..4) == 0 => *bytes = bytes[..rng.usize(..=bytes.len())].to_vec().into(),
        // Mostly in the header, which says how to read the rest.
        Value::ByteArray(bytes) => {
            rng.choice(bytes.to_mut().iter_mut().take(48)).into_iter().for_each(|byte| *byte = rng.u8(..))
        }
        Value::Long(n) => *n = rng.choice([0, -1, i64::MIN / 4, i64::MAX / 4]).unwrap(),
        Value::Double(x) => *x = f64::NAN,
        Value::DateTime(at) => *at = udf_runtime::Timestamp::new(rng.i64(..), at.unit(), at.zone()),
        _ => *value = Value::Null,
    }
}

fn merge(aggregate: &Aggregate, partials: &ArrayRef) -> Result<Vec<Value<'static>>, Error> {
    let mut states = aggregate.states(1)?;
    states.merge(partials, Groups::One(0))?;
    states.size()?;
    Value::from_array(&states.finish(Groups::One(0))?)
}

#[track_caller]
fn assert_clear(aggregate: &Aggregate, error: &Error) {
    let is_named = error.to_string().starts_with(&aggregate.resolved().function().to_string());
    assert!(is_named && error.kind() != ErrorKind::Panic, "{error}");
}

#[test]
fn damaged_values_are_merged_or_refused_without_a_panic() {
    let mut rng = udf_fuzz::rng();
    let mut refused = 0;
    for (aggregate, partial) in aggregates() {
        let ty = from_arrow(aggregate.partial_data_type()).unwrap();
        for _ in 0..150 {
            let mut states = [partial.clone(), partial.clone()];
            (0..rng.usize(1..4)).for_each(|_| damage(&mut states[rng.usize(..2)], &mut rng));
            if let Err(error) = merge(&aggregate, &Value::to_array(&states, &ty).unwrap()) {
                assert_clear(&aggregate, &error);
                refused += 1;
            }
        }
    }
    assert!(refused > 500, "only {refused} were refused");
}

#[test]
fn a_state_of_another_schema_is_refused() {
    let aggregates = aggregates();
    for (aggregate, _) in &aggregates {
        for (other, partial) in
            aggregates.iter().filter(|(other, _)| other.partial_data_type() != aggregate.partial_data_type())
        {
            let partials =
                column(&from_arrow(other.partial_data_type()).unwrap().to_string(), std::slice::from_ref(partial));
            let error =
                merge(aggregate, &partials).expect_err(&format!("{} as {}", other.partial(), aggregate.partial()));
            assert_clear(aggregate, &error);
            assert!(error.to_string().contains("partial state"), "{error}");
        }
    }
}

#[test]
fn a_null_where_the_state_has_none_is_malformed() {
    let mean = Registry::linked().unwrap().resolve("pig.avg", &[Type::Double.into()]).unwrap().aggregate().unwrap();
    let half_null = column("(sum:double,rows:long)", &[Value::Tuple(vec![1.0.into(), Value::Null])]);
    for partials in [new_null_array(mean.partial_data_type(), 1), column("null", &[Value::Null]), half_null] {
        let error = merge(&mean, &partials).unwrap_err().to_string();
        assert!(error.contains("pig.avg failed: a partial state is malformed"), "{error}");
    }
}
