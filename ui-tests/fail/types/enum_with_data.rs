use udf_runtime::Enum;

#[derive(Enum)]
enum Shape {
    Point,
    Circle(f64),
}

fn main() {}
