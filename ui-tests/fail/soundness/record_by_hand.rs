// A state with a field that its record leaves out would be copied into every group.
struct Hiding(i64, &'static mut Vec<i64>);

impl udf_runtime::__private::Record for Hiding {
    const NAMES: &'static [&'static str] = &[];
    type Fields = (i64, ());

    fn from_fields((n, ()): Self::Fields) -> Self {
        Self(n, Box::leak(Box::default()))
    }

    fn into_fields(self) -> Self::Fields {
        (self.0, ())
    }

    fn fields(&self) -> (&i64, ()) {
        (&self.0, ())
    }
}

fn main() {}
