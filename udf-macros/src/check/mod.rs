//! The mistakes that show in an item's shape. Those that need types are left to rustc, in the expansion.

mod forms;
mod generics;
mod methods;
mod options;

use crate::errors::Errors;
use crate::model::{Form, Model};

pub fn check(model: &Model<'_>) -> syn::Result<()> {
    let mut errors = Errors::default();
    options::check(model, &mut errors);
    if !matches!(model.form, Form::Table(_)) {
        generics::check(model, &mut errors);
        methods::check(model, &mut errors);
        forms::check(model, &mut errors);
    }
    errors.finish(())
}
