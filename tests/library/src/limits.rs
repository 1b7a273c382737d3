//! Results of any size, to try the stated limits with.

use udf_runtime::prelude::*;

#[udf]
fn blanks(count: i64, out: &mut StrWriter) -> Result<()> {
    const PAGE: usize = 4096;
    let (count, page) = (usize::try_from(count)?, " ".repeat(PAGE));
    (0..count).step_by(PAGE).for_each(|done| out.push_str(&page[..PAGE.min(count - done)]));
    Ok(())
}

#[udf]
fn zeros(count: i64) -> Result<BagOf<impl Iterator<Item = i8>>> {
    Ok(BagOf(std::iter::repeat_n(0, count.try_into()?)))
}

/// As `zeros`, but it does not say how many there will be, and each is a bag of its own.
#[udf]
fn empty_bags(count: i64) -> BagOf<impl Iterator<Item = Option<Vec<f64>>>> {
    BagOf((0..).take_while(move |made| *made < count).map(|made| (made % 2 == 0).then(Vec::new)))
}
