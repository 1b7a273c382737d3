//! What must hold of every kind of function, and of scalar and table functions.

use fastrand::Rng;

use super::aggregate_laws;
use super::compare::is_identical;
use super::encode::{Encoder, Style};
use super::generate::{one_in, pick};
use super::subject::{BoundCall, Row, read, yielded};
use super::trial::{Fault, Law, Outcome, Trial, listed, shown, weight};
use crate::bound::Scalar;
use crate::contract::{Input, RowBuffer};
use crate::error::{Error, ErrorKind};
use crate::registry::FunctionKind;
use crate::resolve::Argument;
use crate::value::Value;

/// The simplest come first, so that a fault is reported under its plainest cause.
pub(super) fn of(kind: FunctionKind) -> impl Iterator<Item = &'static Law> {
    COMMON.iter().chain(match kind {
        FunctionKind::Scalar => SCALAR,
        FunctionKind::Aggregate => aggregate_laws::LAWS,
        FunctionKind::Table => TABLE,
    })
}

/// Making a trial is the whole test.
pub(super) const RUNS: Law =
    Law { violation: "it panics or breaks its contract; to refuse a row, return an error", test: |_, _| Ok(()) };

const COMMON: &[Law] = &[
    Law {
        violation: "it panics or breaks its contract on a plain batch",
        test: |trial, _| {
            let outcomes = [trial.subject.run_plain(&[]), trial.subject.run_plain(&trial.rows)];
            let fault = outcomes.into_iter().filter_map(Result::err).find(|error| error.kind() != ErrorKind::Row);
            fault.map_or(Ok(()), |error| Err(error.into()))
        },
    },
    Law { violation: "the same call gives different results; if it is meant to, mark it `volatile`", test: repeated },
    Law { violation: "the result depends on the other rows of the batch", test: batched },
    Law {
        violation: "the result depends on what is stored under nulls",
        test: |trial, rng| styled(trial, rng, Style { has_junk: true, ..Style::PLAIN }),
    },
    Law {
        violation: "the result changes when the arrays are slices of longer ones",
        test: |trial, rng| styled(trial, rng, Style { is_sliced: true, ..Style::PLAIN }),
    },
    Law {
        violation: "the result depends on the Arrow encoding",
        test: |trial, rng| styled(trial, rng, Style { is_recoded: true, ..Style::PLAIN }),
    },
    Law {
        violation: "the result changes with slices of other encodings that have junk under their nulls",
        test: |trial, rng| styled(trial, rng, Style::ALL),
    },
    Law { violation: "a constant gives another result than a column of that value", test: constants },
    Law { violation: "the result changes in a long batch", test: long },
];

const REFUSALS: Law = Law { violation: "a row's error depends on its batch, or outlasts it", test: refusals };

const SCALAR: &[Law] = &[
    Law { violation: "the row entry differs from the batch entry", test: by_row },
    REFUSALS,
    Law { violation: "the `try_` form does not give null for just the rows that fail", test: try_form },
];

const TABLE: &[Law] = &[
    Law { violation: "the rows depend on how many are asked for at a time", test: chunked },
    REFUSALS,
    Law { violation: "the form that returns a bag differs from the rows", test: bag_form },
];

fn repeated(trial: &Trial<'_>, _: &mut Rng) -> Result<(), Fault> {
    let again = |picks: &[usize]| trial.agree(picks, trial.subject.run_plain(&trial.picked(picks)), String::new);
    if trial.is_aggregate() { again(&trial.all()) } else { trial.all().chunks(1).rev().try_for_each(again) }
}

fn batched(trial: &Trial<'_>, _: &mut Rng) -> Result<(), Fault> {
    if trial.is_aggregate() {
        return Ok(());
    }
    trial.agree(&trial.all(), trial.subject.run_plain(&trial.rows), || "one batch, against a batch for each row".into())
}

pub(super) fn layouts(inputs: &[Input]) -> String {
    listed(inputs.iter().map(|input| match input {
        Input::Column(array) => array.data_type().to_string(),
        Input::Constant(array) => format!("constant {}", array.data_type()),
    }))
}

fn styled(trial: &Trial<'_>, rng: &mut Rng, style: Style) -> Result<(), Fault> {
    let inputs = trial.subject.encoded(&trial.rows, Encoder { rng, style })?;
    trial.agree(&trial.all(), trial.subject.bound.run(&inputs, trial.rows.len()), || layouts(&inputs))
}

fn constants(trial: &Trial<'_>, rng: &mut Rng) -> Result<(), Fault> {
    let subject = trial.subject;
    let Some(model) = rng.choice(&trial.rows).filter(|row| !row.is_empty()) else { return Ok(()) };
    let certain = rng.usize(..model.len());
    let fixed: Vec<usize> = (0..model.len()).filter(|position| *position == certain || one_in(rng, 3)).collect();
    let mut picks = trial.all();
    picks.retain(|pick| fixed.iter().all(|position| is_identical(&trial.rows[*pick][*position], &model[*position])));
    let picks = picks.repeat(if one_in(rng, 4) { 70_usize.div_ceil(picks.len()) } else { 2 });

    let (mut inputs, mut arguments) = (subject.plain(&trial.picked(&picks))?, subject.arguments.clone());
    for position in fixed {
        let (value, ty) = (&model[position], subject.arguments[position].ty());
        let style = pick(rng, &[Style::PLAIN, Style::ALL]);
        inputs[position] = Input::Constant(Encoder { rng, style }.array(std::slice::from_ref(value), ty)?);
        arguments[position] = Argument::constant(ty.clone(), value.clone());
    }
    let how = |when: &str| format!("{} rows of {}, {when}", picks.len(), layouts(&inputs));
    trial.agree(&picks, subject.bound.run(&inputs, picks.len()), || how("not known when planned"))?;
    // A factory that sees the constant may rightly refuse it, or choose another output type.
    match subject.call.function().resolve(&arguments).and_then(|call| BoundCall::new(&call)) {
        Ok(bound) if bound.output() == subject.bound.output() => {
            trial.agree(&picks, bound.run(&inputs, picks.len()), || how("known when planned"))
        }
        Err(error) if error.kind() == ErrorKind::Panic => Err(error.into()),
        _ => Ok(()),
    }
}

/// Past the words of a bitmap and the blocks of a vectorised loop, and now and then past DuckDB's 2,048 rows.
fn long(trial: &Trial<'_>, rng: &mut Rng) -> Result<(), Fault> {
    const MOST_WEIGHT: usize = 30_000;
    if trial.rows.is_empty() {
        return Ok(());
    }
    let load = trial.rows.iter().copied().flatten().chain(&trial.alone).map(weight).sum::<usize>() / trial.rows.len();
    let length = if one_in(rng, 12) { 2100 } else { pick(rng, &[64, 65, 130]) };
    let picks: Vec<usize> = (0..length.min(MOST_WEIGHT / load.max(1))).map(|_| rng.usize(..trial.rows.len())).collect();
    let style = Style { has_junk: rng.bool(), is_sliced: rng.bool(), is_recoded: false };
    let inputs = trial.subject.encoded(&trial.picked(&picks), Encoder { rng, style })?;
    let got = trial.subject.bound.run(&inputs, picks.len());
    let how = || format!("{} rows drawn from these", picks.len());
    match &trial.subject.bound {
        BoundCall::Aggregate(aggregate) => {
            let expected = aggregate_laws::in_batches(aggregate, &inputs, picks.len(), 50);
            trial.compare(trial.closeness(), expected, got, || format!("{}, against batches of 50", how()))
        }
        _ => trial.agree(&picks, got, how),
    }
}

/// With one buffer for all rows, as a host has it. A row that fails comes before each, to leave what it can behind.
fn each_row(trial: &Trial<'_>, scalar: &Scalar) -> Outcome {
    let mut buffer = RowBuffer::default();
    let result = |row: &&Row| {
        if let Some((refused, _)) = trial.refused.first() {
            let _ = scalar.call_row(refused, &mut buffer);
        }
        scalar.call_row(row, &mut buffer).map(Value::into_owned)
    };
    trial.rows.iter().map(result).collect()
}

fn by_row(trial: &Trial<'_>, _: &mut Rng) -> Result<(), Fault> {
    let BoundCall::Scalar(scalar) = &trial.subject.bound else { return Ok(()) };
    trial.agree(&trial.all(), each_row(trial, scalar), String::new)?;
    trial.refused.iter().try_for_each(|(row, error)| {
        let got = scalar.call_row(row, &mut RowBuffer::default()).map(|value| vec![value.into_owned()]);
        must_fail(trial, error, got)
    })
}

fn must_fail(trial: &Trial<'_>, expected: &Error, got: Outcome) -> Result<(), Fault> {
    let got = match got {
        Err(error) if error.kind() == ErrorKind::Row => return Ok(()),
        Err(error) => error.to_string(),
        Ok(_) if trial.subject.call.overload().is_volatile() => return Ok(()),
        Ok(values) => shown([&values]),
    };
    Err(Fault(vec![format!("expected: {expected}"), format!("got:      {got}")]))
}

fn refusals(trial: &Trial<'_>, rng: &mut Rng) -> Result<(), Fault> {
    let Some((refused, error)) = rng.choice(&trial.refused) else { return Ok(()) };
    let mut rows = trial.rows.clone();
    let cut = trial.alone.iter().position(|result| trial.is_cut_short(result));
    rows.insert(rng.usize(..=cut.unwrap_or(rows.len())), refused);
    let style = pick(rng, &[Style::PLAIN, Style::ALL]);
    let inputs = trial.subject.encoded(&rows, Encoder { rng, style })?;
    must_fail(trial, error, trial.subject.bound.run(&inputs, rows.len()))?;
    trial.agree(&trial.all(), trial.subject.run_plain(&trial.rows), || "the next batch after the error".into())
}

fn try_form(trial: &Trial<'_>, rng: &mut Rng) -> Result<(), Fault> {
    let Some(scalar) = &trial.subject.other_form else { return Ok(()) };
    let accepted = trial.rows.iter().copied().zip(trial.alone.iter().cloned());
    let mut cases: Vec<_> = accepted.chain(trial.refused.iter().map(|(row, _)| (*row, Value::Null))).collect();
    rng.shuffle(&mut cases);
    let (rows, expected): (Vec<&Row>, Vec<Value<'static>>) = cases.into_iter().unzip();
    let style = pick(rng, &[Style::PLAIN, Style::ALL]);
    let inputs = trial.subject.encoded(&rows, Encoder { rng, style })?;
    let got = scalar.call(&inputs, rows.len()).and_then(|array| read(&array, scalar.data_type()));
    let how = || format!("the rows {} as {}", shown(rows.iter().copied()), layouts(&inputs));
    trial.compare(trial.closeness(), Ok(expected), got, how)
}

fn chunked(trial: &Trial<'_>, rng: &mut Rng) -> Result<(), Fault> {
    let BoundCall::Table(table) = &trial.subject.bound else { return Ok(()) };
    let chunk_rows = rng.usize(1..=3);
    let got = yielded(table, &trial.subject.plain(&trial.rows)?, trial.rows.len(), chunk_rows);
    trial.agree(&trial.all(), got, || format!("chunks of {chunk_rows}"))
}

fn bag_form(trial: &Trial<'_>, _: &mut Rng) -> Result<(), Fault> {
    let Some(scalar) = &trial.subject.other_form else { return Ok(()) };
    if trial.subject.call.overload().is_volatile() || trial.alone.iter().any(|result| trial.is_cut_short(result)) {
        return Ok(());
    }
    // A bag holds a tuple of one field as that field, and a null argument gives a null bag.
    let is_unwrapped = scalar.output().ty.element().as_ref() != Some(trial.subject.bound.output());
    let element = |row: Value<'static>| match row {
        Value::Tuple(mut only) if is_unwrapped && only.len() == 1 => only.remove(0),
        other => other,
    };
    let as_bags = |results: Vec<Value<'static>>| -> Vec<Value<'static>> {
        let rows = |result| if let Value::Bag(rows) = result { rows } else { Vec::new() };
        results.into_iter().map(|result| Value::Bag(rows(result).into_iter().map(element).collect())).collect()
    };
    let inputs = trial.subject.plain(&trial.rows)?;
    let by_batch = scalar.call(&inputs, trial.rows.len()).and_then(|array| read(&array, scalar.data_type()));
    [(by_batch, "a batch"), (each_row(trial, scalar), "a row at a time")].into_iter().try_for_each(|(got, how)| {
        trial.compare(trial.closeness(), Ok(as_bags(trial.alone.clone())), got.map(as_bags), || how.into())
    })
}
