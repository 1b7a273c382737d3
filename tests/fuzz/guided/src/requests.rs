//! The requests that the Java halves of Pig and Spark send.

use serde_json::{Value as Json, json};
use udf_jvm::Host;

pub static PIG: Host = udf_pig::__private::host("f");
pub static SPARK: Host = udf_spark::__private::host("f");

/// Each is a request to plan a call.
pub fn requests() -> Vec<(&'static Host, String)> {
    // A name is in hexadecimal, and may be empty.
    let pig = [
        "f_add 1 37 1 61 int",
        "f_try_next_day 0 1  chararray",
        "f_same 0 1  tuple 3 61 bigdecimal 2 62 datetime Europe/Paris  map 1  bag 1  bytearray",
        "f_letters 0 1  bytearray",
        "f_mean 0 1  long",
        "f_top 1 32 1  long",
        "f_latest_by 0 3  double  chararray  datetime UTC",
    ];
    let column = |ty: Json| json!({ "type": ty });
    let fields = ["decimal(10,2)", "timestamp", "time(9)", "interval day", "binary"];
    let nested = json!({ "type": "map", "keyType": "date", "valueType": { "type": "array", "elementType": {
        "type": "struct", "fields": fields.map(|ty| json!({ "name": ty, "type": ty })),
    }}});
    let two = json!({ "name": "b", "type": "integer", "constant": "010200000000000000" });
    let spark = [
        ("add", vec![column("long".into()), two]),
        ("same", vec![column(nested)]),
        ("letters", vec![column("string".into())]),
        ("mean", vec![column("double".into())]),
        ("top", vec![column("long".into()), column("short".into())]),
        ("total", vec![column("decimal(10,2)".into())]),
        ("latest", ["long", "string", "timestamp_ntz"].map(|ty| column(ty.into())).into()),
    ];
    let spark = spark.map(|(function, arguments)| {
        let mut request = json!({
            "function": function, "zone": "Asia/Kolkata", "nanos": true, "variant": true, "rows": function == "letters",
            "arguments": arguments, "keys": Vec::from_iter((function == "latest").then_some([true, false])),
        });
        let reply = (SPARK.describe)(&json!({ "plan": request }).to_string()).unwrap();
        request["result"] = serde_json::from_str::<Json>(&reply).unwrap()["result"].take();
        (&SPARK, request.to_string())
    });
    pig.map(|request| (&PIG, request.to_owned())).into_iter().chain(spark).collect()
}
