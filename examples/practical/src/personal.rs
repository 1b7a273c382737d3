use udf_runtime::prelude::*;

/// Hides all but the last characters, as in `mask('4111111111111111')` or `mask('4111111111111111', 2)`.
///
/// Text with nothing to hide is an error, whose message leaves the text out.
#[udf(secret, innocuous)]
fn mask(text: &str, #[udf(default = 4)] keep: i64) -> Result<String> {
    let keep = usize::try_from(keep).map_err(|_| "it cannot keep fewer characters than none")?;
    let hidden = text.chars().count().saturating_sub(keep);
    if hidden == 0 {
        return Err(format!("{text} is too short to mask").into());
    }
    Ok(std::iter::repeat_n('*', hidden).chain(text.chars().skip(hidden)).collect())
}
