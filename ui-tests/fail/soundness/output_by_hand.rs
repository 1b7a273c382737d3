struct Mine;

impl udf_runtime::Output for Mine {
    const SHAPE: udf_runtime::__private::Shape = <i64 as udf_runtime::Output>::SHAPE;

    fn append(self, _: &mut udf_runtime::column::Builder) -> Result<(), udf_runtime::Error> {
        Ok(())
    }

    fn into_value<'a>(self) -> udf_runtime::Value<'a> {
        udf_runtime::Value::Null
    }
}

fn main() {}
