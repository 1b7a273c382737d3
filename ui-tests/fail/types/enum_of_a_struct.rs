use udf_runtime::Enum;

#[derive(Enum)]
struct Level;

fn main() {}
