//! Registries, their functions and their overloads.

use std::collections::HashSet;

use author::by_hand::{PlainSum, Unchanged};
use udf_runtime::{FuncSpec, Function, FunctionKind, HostNames, Overload, Registry, Result, Schema, Type, Value};

use crate::{LINKED, array, longs, ty, values};

#[test]
fn a_function_describes_itself() -> Result<()> {
    let plus: &Function = LINKED.function("plus")?;
    assert_eq!((plus.namespace(), plus.name(), plus.qualified_name()), ("author", "plus", "author_plus".to_owned()));
    assert_eq!((plus.to_string(), plus.docs()), ("author.plus".to_owned(), "The sum.".to_owned()));
    assert!(!plus.is_try() && LINKED.function("try_plus")?.is_try());
    assert!(LINKED.functions().collect::<HashSet<_>>().contains(plus));
    assert_eq!(LINKED.function("postcode")?.overloads()[0].spec().to_string(), "Padded(5)");

    for (name, word, result) in
        [("plus", "scalar", "int"), ("average", "aggregate", "int"), ("lines", "table", "{(int)}")]
    {
        let kind = LINKED.function(name)?.kind();
        let matched = match kind {
            FunctionKind::Scalar => "scalar",
            FunctionKind::Aggregate => "aggregate",
            FunctionKind::Table => "table",
        };
        assert_eq!((matched, kind.to_string().as_str(), kind.result_type(Type::Int)), (word, word, ty(result)));
    }
    Ok(())
}

#[test]
fn a_host_gets_names_that_spare_its_builtins() {
    let all = LINKED.host_names(|name| name == "plus");
    let HostNames { function, names, shadowed, .. } =
        all.into_iter().find(|names| names.dotted == "author.plus").unwrap();
    assert_eq!((function.name(), names, shadowed), ("plus", vec!["author_plus".to_owned()], Some("plus".to_owned())));
}

#[test]
fn overloads_are_made_by_hand() -> Result<()> {
    let overload = Overload::new(FunctionKind::Aggregate, "long,int".parse()?, |contract| {
        Ok(contract.aggregate(Type::Long, Type::Long, PlainSum))
    })
    .with_strict([true, false])
    .with_parameter_names(["x", "unused"])
    .with_constants(1)
    .with_spec(FuncSpec::new("Sum", vec![Value::Int(1)]))
    .with_output(Type::Long)
    .with_partial(Type::Long)
    .with_docs("Adds.")
    .with_location("here:1")
    .with_volatile(true)
    .with_exact(true);
    assert_eq!((overload.kind(), overload.signature().to_string()), (FunctionKind::Aggregate, "long,int".to_owned()));
    assert_eq!((overload.is_strict(0), overload.is_strict(1), overload.constant_count()), (true, false, 1));
    assert_eq!(
        (overload.parameter_name(0), overload.docs(), overload.location()),
        (Some("x"), "Adds.", Some("here:1"))
    );
    assert_eq!((overload.spec().implementation(), overload.spec().arguments()), ("Sum", [Value::Int(1)].as_slice()));
    assert_ne!(overload.spec(), &FuncSpec::default());
    assert_eq!([overload.output(), overload.partial()], [Some(&Schema::from(Type::Long)); 2]);
    assert!(overload.is_volatile() && overload.is_exact());

    let (mut first, mut second) = (Registry::new(), Registry::default());
    first.add("mine", "sum", overload)?;
    let same =
        Overload::new(FunctionKind::Scalar, "long".parse()?, |contract| Ok(contract.scalar(Type::Long, Unchanged)));
    second.add("mine", "same", same)?;
    first.extend(&second)?;
    assert_eq!(first.functions().len(), 2);
    assert_eq!(values(&first.call("mine.sum", &[array("long", [1, 2]), array("int", [0])])?), longs([3]));
    assert!(first.resolve("same", &[Type::Int.into()]).is_ok());
    first.set_exact(true);
    assert!(first.resolve("same", &[Type::Int.into()]).is_err());
    Ok(())
}

#[test]
fn a_missing_library_is_an_error() {
    // SAFETY: there is no such file, so no code runs.
    let loaded: Result<Registry, udf_runtime::Error> = unsafe { Registry::load("/no/such/library.so") };
    assert!(loaded.unwrap_err().to_string().contains("library.so"));
}
