//! The recorded cases of the grammar and of resolution.

use serde_json::Value as Json;
use udf_runtime::{NoFit, Schema, Signature, Type, best_fit};

fn cases(text: &str) -> impl Iterator<Item = Json> {
    text.lines().map(|line| serde_json::from_str(line).unwrap())
}

fn texts(list: &Json) -> Vec<&str> {
    list.as_array().unwrap().iter().map(|text| text.as_str().unwrap()).collect()
}

#[test]
fn schemas_print_as_recorded_and_parse_back() {
    for case in cases(include_str!("../../cases/schemas.jsonl")) {
        let parsed = case["text"].as_str().unwrap().parse::<Schema>();
        assert_eq!(parsed.as_ref().ok().map(Schema::to_string).as_deref(), case["printed"].as_str(), "{case}");
        if let Ok(schema) = parsed {
            assert_eq!(schema.to_string().parse(), Ok(schema), "{case}");
        }
    }
}

#[test]
fn overloads_resolve_as_recorded_in_any_order() {
    for case in cases(include_str!("../../cases/resolution.jsonl")) {
        let overloads = case["overloads"].as_array().unwrap();
        let mut overloads: Vec<Signature> =
            overloads.iter().map(|types| texts(types).join(",").parse().unwrap()).collect();
        let arguments: Vec<Type> = texts(&case["args"]).iter().map(|ty| ty.parse().unwrap()).collect();
        let expected = match case["expect"]["pick"].as_u64() {
            Some(position) => Ok(overloads[position as usize].clone()),
            None => Err(case["expect"]["error"].as_str().unwrap()),
        };
        for _ in 0..overloads.len() {
            let outcome = match best_fit(&overloads, &arguments) {
                Ok(position) => Ok(overloads[position].clone()),
                Err(NoFit::Ambiguous { .. }) => Err("ambiguous"),
                Err(_) => Err("no_match"),
            };
            assert_eq!(outcome, expected, "{case}");
            overloads.rotate_left(1);
        }
    }
}
