//! The bytes of a state that an engine shuffled are refused, or give a state that is saved and read again unchanged.

#![no_main]

use std::sync::LazyLock;

use udf_guided::functions::aggregate_calls;
use udf_guided::{accepted, choose, seeds_of, target};
use udf_runtime::host::{GroupState, StateForm};
use udf_runtime::{Groups, Value};

target!(seeds, check);

/// Each aggregate, plain and DISTINCT, and the bytes of a true state.
static FORMS: LazyLock<Vec<(StateForm, Vec<u8>)>> = LazyLock::new(|| {
    let mut forms = Vec::new();
    for call in aggregate_calls() {
        let plain = call.form("");
        for aggregate in plain.distinct().into_iter().chain([plain]) {
            let partial = Value::from_array(&call.filled(&aggregate).partials(Groups::One(0)).unwrap()).unwrap();
            let form = StateForm::new(&aggregate, &[]).unwrap();
            let bytes = saved(&form.start(&partial).unwrap()).unwrap();
            forms.push((form, bytes));
        }
    }
    forms
});

fn saved(state: &GroupState) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    accepted(state.save(&mut bytes, &|_| Ok(()))).map(|()| bytes)
}

fn seeds() -> Vec<Vec<u8>> {
    seeds_of(&FORMS, |(_, bytes)| [bytes.clone(), bytes.repeat(2)])
}

fn check(mut input: &[u8]) -> Option<()> {
    let ((form, _), mut partials) = (choose(&FORMS, &mut input)?, Vec::new());
    while !input.is_empty() {
        partials.push(accepted(form.read(&mut input))?);
    }
    let state = accepted(form.start(&partials))?;
    let (result, bytes) = (accepted(state.finish())?, saved(&state)?);
    let again = form.start(&[form.read(&mut bytes.as_slice()).unwrap()]).unwrap();
    assert_eq!(again.finish(), Ok(result));
    Some(())
}
