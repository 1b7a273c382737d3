//! From how a call's arguments are read to the binding for one row.

use udf_runtime::host::{Instance, is_closed, type_of};
use udf_runtime::{Argument, Error, Function, Type, Value};

use crate::binding::{Binding, Reading};
use crate::site::FromCall;
use crate::values::Shape;

/// How arguments are read. Each row settles the types that are open here, and the constants that are missing.
pub(crate) struct Plan {
    pub(crate) readings: Vec<Reading>,
    pub(crate) first_constant: usize,
    /// With neither, all rows have this.
    pub(crate) instance: Option<Instance>,
}

/// The type of a value that no other will share, so that a decimal has only the digits that it needs.
pub(crate) fn tight(value: &Value<'_>, ty: &Type) -> Result<Type, Error> {
    match (value, ty) {
        (Value::BigDecimal(_), Type::BigDecimal(None)) => Ok(value.ty()),
        _ => type_of(value, ty),
    }
}

impl Plan {
    pub(crate) fn needs_row(&self, position: usize, reading: &Reading) -> bool {
        reading.constant.is_none() && (position >= self.first_constant || !is_closed(&reading.ty))
    }

    pub(crate) fn instance_for<'a>(
        &'a self,
        function: &Function,
        read: impl Fn(&'a Reading) -> Result<Value<'a>, Error>,
    ) -> Result<Instance, Error> {
        let mut instance = Instance::default();
        for (position, reading) in self.readings.iter().enumerate() {
            let value = match &reading.constant {
                Some(constant) => constant.borrowed(),
                None if self.needs_row(position, reading) => read(reading)?,
                None => Value::Null,
            };
            let push = || {
                if reading.constant.is_none() && position < self.first_constant {
                    return instance.push(type_of(&value, &reading.ty)?, None);
                }
                let ty = tight(&value, &reading.ty)?;
                instance.push(ty.clone(), Some(&value.cast(&ty)?))
            };
            push().map_err(|error| reading.blame(&error, function))?;
        }
        Ok(instance)
    }

    pub(crate) fn bind<T: FromCall>(
        &self,
        function: &Function,
        instance: &Instance,
        result: Option<&Shape>,
    ) -> Result<Binding<T>, Error> {
        let arguments = instance.arguments()?;
        let bound = T::new(&function.resolve(&arguments)?, instance, result)?;
        let settled = |(reading, argument): (&Reading, &Argument)| Reading {
            ty: argument.ty().clone(),
            constant: reading.constant.as_ref().and(argument.value().cloned()),
            ..reading.clone()
        };
        let pairs = || self.readings.iter().zip(&arguments);
        let varying = pairs().skip(self.first_constant).filter(|(reading, _)| reading.constant.is_none());
        let varying =
            varying.map(|(reading, argument)| (reading.clone(), argument.value().cloned().unwrap_or_default()));
        Ok(Binding::new(bound, pairs().take(self.first_constant).map(settled).collect(), varying.collect()))
    }
}
