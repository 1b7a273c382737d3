use udf_runtime::Enum;

#[derive(Enum)]
enum Level {
    Low,
    #[variant(rename = "Low")]
    High,
}

fn main() {}
