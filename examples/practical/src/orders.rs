use serde::{Deserialize, Serialize};
use udf_runtime::Json;
use udf_runtime::prelude::*;

#[derive(Deserialize)]
struct Order {
    lines: Vec<Line>,
}

#[derive(Deserialize)]
struct Line {
    cents: u32,
    quantity: u16,
}

#[derive(Serialize)]
struct Summary {
    cents: u64,
    items: u64,
}

/// The totals of an order, as in `order_summary('{"lines": [{"cents": 250, "quantity": 2}]}')`.
#[udf]
fn order_summary(order: Json<Order>) -> Json<Summary> {
    let cents = order.lines.iter().map(|line| u64::from(line.cents) * u64::from(line.quantity)).sum();
    Json(Summary { cents, items: order.lines.iter().map(|line| u64::from(line.quantity)).sum() })
}
