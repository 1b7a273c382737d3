use udf_runtime::{FunctionKind, Overload};

use crate::support::*;

fn table(name: &str) -> Vec<String> {
    let row = |overload: &Overload| {
        format!("{} => {} -> {}", overload.signature(), overload.spec(), overload.output().unwrap())
    };
    REGISTRY.function(name).unwrap().overloads().iter().map(row).collect()
}

#[test]
fn a_table_lists_its_keys_specs_and_outputs() {
    assert_eq!(table("is_digits"), ["chararray => Matches('^[0-9]+$') -> boolean"]);
    assert_eq!(table("concat")[0], "chararray,chararray,chararray... => StringConcat -> chararray");
    assert_eq!(
        table("pad"),
        ["chararray,utinyint,chararray => Pad -> chararray", "chararray,utinyint => Pad -> chararray"]
    );
    assert_eq!(table("square").len(), 4);
}

#[test]
fn an_overload_knows_its_docs_its_place_and_its_partial_schema() {
    let mean = &REGISTRY.function("mean").unwrap().overloads()[0];
    assert_eq!(mean.docs(), "The arithmetic mean, or null for no rows.");
    assert_eq!(mean.partial().unwrap().to_string(), "sum:double,rows:long");
    let (file, line) = mean.location().unwrap().split_once(':').unwrap();
    let source = std::fs::read_to_string(format!("{}/../{file}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    assert_eq!(source.lines().nth(line.parse::<usize>().unwrap() - 1), Some("#[udf(aggregate)]"));
}

#[test]
fn every_form_of_a_name_reaches_the_function() {
    for name in ["gcd", "GCD", "tour.gcd", "Tour_Gcd"] {
        assert_eq!(REGISTRY.function(name).unwrap().to_string(), "tour.gcd");
    }
    for name in ["try_gcd", "tour.try_gcd", "tour_try_gcd", "try_tour_gcd"] {
        assert_eq!(REGISTRY.function(name).unwrap().to_string(), "tour.try_gcd");
    }
    assert_says(REGISTRY.function("kilogram").unwrap_err(), &["did you mean `kilograms`?"]);
    assert!(REGISTRY.function("try_mean").is_err());
}

#[udf(namespace = "north", name = "twin")]
fn north_twin() -> &'static str {
    "north"
}

#[udf(namespace = "south")]
fn twin() -> &'static str {
    "south"
}

#[test]
fn a_bare_name_in_two_namespaces_belongs_to_neither() {
    assert_says(REGISTRY.function("twin").unwrap_err(), &["north_twin or south_twin"]);
    assert_eq!(call("south.twin", &[]), values!["south"]);
    assert!(REGISTRY.host_names(|_| false).iter().all(|host| !host.names.contains(&"twin".to_owned())));
}

#[test]
fn a_host_keeps_its_built_ins() {
    let all = REGISTRY.host_names(|name| name == "gcd");
    let gcd = all.iter().find(|host| host.dotted == "tour.gcd").unwrap();
    assert_eq!((gcd.names.as_slice(), gcd.shadowed.as_deref()), (&["tour_gcd".to_owned()][..], Some("gcd")));
}

#[test]
fn a_clash_names_both_places_and_changes_nothing() {
    let by_hand =
        |kind| Overload::new(kind, "long,long".parse().unwrap(), |_| Err("unused".into())).with_location("other.rs:3");
    let mut registry = REGISTRY.clone();
    let places = ["examples/tour/src/lib.rs:", "other.rs:3"];
    assert_says(
        registry.add("tour", "GCD", by_hand(FunctionKind::Scalar)).unwrap_err(),
        &["defined twice", places[0], places[1]],
    );
    assert_says(
        registry.add("tour", "gcd", by_hand(FunctionKind::Table)).unwrap_err(),
        &["both a scalar function", places[0], places[1]],
    );
    assert_says(
        registry.add("tour_parse", "long", by_hand(FunctionKind::Scalar)).unwrap_err(),
        &["`tour_parse_long`", places[0], places[1]],
    );
    assert!(registry.extend(&REGISTRY).is_err());
    assert_eq!(registry.functions().len(), REGISTRY.functions().len());
}
