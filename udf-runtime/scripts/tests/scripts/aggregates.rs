//! Aggregates in each language's forms.

use udf_runtime::{Aggregate, ErrorKind, Groups, Input, Registry, Type, Value};
use udf_scripts::{RegisterScript, Script};

use crate::{Shared, assert_has, call, column, each_language, failure, longs, shared, shown, texts};

fn bound(registry: &Registry, name: &str, ty: Type) -> Aggregate {
    registry.resolve(name, &[ty.into()]).unwrap().aggregate().unwrap()
}

#[test]
fn groups_stay_apart_and_in_order_over_many_batches() {
    for script in each_language() {
        let mut states = bound(&script.registry, "joined", Type::CharArray).states(3).unwrap();
        let mut expected = [String::new(), String::new(), String::new()];
        for batch in 0..70 {
            let text = batch.to_string();
            let input = Input::Column(texts([Some(&text[..]), None, Some("-"), Some(",")]));
            states.update(&[input], 4, Groups::Each(&[2, 2, 0, 2]), None).unwrap();
            states.update_row(&["+".into()], 0).unwrap();
            expected[0] += "-+";
            expected[2] += &format!("{text},");
        }
        let expected = texts(expected.iter().map(String::as_str));
        assert_eq!(shown(&states.finish(Groups::Range(0..3)).unwrap()), shown(&expected));
    }
}

#[test]
fn partial_states_merge_in_another_registrys_worker() {
    for script in each_language().take(2) {
        let mut elsewhere = Registry::new();
        elsewhere
            .register_script(Script::file(Shared::path(script.extension)).unwrap().with_namespace("other"))
            .unwrap();
        merges(&script.registry, &elsewhere);
    }
    let groovy = shared(2);
    merges(&groovy.registry, &groovy.registry);
}

fn merges(source: &Registry, target: &Registry) {
    let mut parts = bound(source, "total", Type::Long).states(3).unwrap();
    parts.update(&[longs([1, 2, 10]).into()], 3, Groups::Each(&[0, 0, 1]), None).unwrap();
    parts.update_row(&[3_i64.into()], 0).unwrap();
    let mut whole = bound(target, "total", Type::Long).states(2).unwrap();
    whole.merge(&parts.partials(Groups::Range(0..3)).unwrap(), Groups::One(0)).unwrap();
    assert_eq!(shown(&whole.finish(Groups::Range(0..2)).unwrap()), "16 0");

    whole.merge(&column("bytearray", &[Value::from(&b"\x01junk"[..])]), Groups::One(1)).unwrap();
    let error = whole.finish(Groups::One(1)).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Row);
    assert_has(error, &["otal failed: tests/scripts/fixtures/shared."]);
}

#[test]
fn frames_slide_and_the_state_stays_small() {
    for script in each_language() {
        let total = bound(&script.registry, "total", Type::Long);
        let (mut window, rows) = (total.window().unwrap(), [5_i64, 1, 2, 3].map(|n| [Value::from(n)]));
        let mut sums = Vec::new();
        for (position, row) in rows.iter().enumerate() {
            window.add_row(row).unwrap();
            position.checked_sub(2).inspect(|oldest| window.remove_row(&rows[*oldest]).unwrap());
            sums.push(window.value().unwrap());
        }
        assert_eq!(sums, [5, 6, 3, 5].map(Value::Long));

        let mut states = total.states(1).unwrap();
        (0..500_i64).for_each(|n| states.update_row(&[n.into()], 0).unwrap());
        assert_eq!(states.finish_row(0).unwrap(), Value::Long(124_750));
        assert!(states.size().unwrap() < 2_000);
    }
}

#[test]
fn a_bad_row_is_named() {
    for script in each_language() {
        assert_has(failure(&script.registry, "total", &[texts(["1", "x"])]), &["('x') failed", "fixtures/shared."]);
        assert_eq!(call(&script.registry, "total", &[texts([Some("1"), None, Some("2")])]), "3");
    }
}
