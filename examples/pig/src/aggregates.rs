use udf_runtime::prelude::*;

struct Count;

/// The number of values that are not null.
#[udf(aggregate)]
impl Count {
    fn update(rows: &mut i64, _value: Any) {
        *rows += 1;
    }

    fn retract(rows: &mut i64, _value: Any) {
        *rows -= 1;
    }

    fn merge(rows: &mut i64, other: &i64) -> Result<(), Overflow> {
        *rows = rows.try_add(*other)?;
        Ok(())
    }

    fn finish(rows: &i64) -> i64 {
        *rows
    }
}

struct CountStar;

/// The number of rows, null or not.
#[udf(aggregate)]
impl CountStar {
    fn update(rows: &mut i64, _values: Rest<Option<Any>>) {
        *rows += 1;
    }

    fn retract(rows: &mut i64, _values: Rest<Option<Any>>) {
        *rows -= 1;
    }

    fn merge(rows: &mut i64, other: &i64) -> Result<(), Overflow> {
        Count::merge(rows, other)
    }

    fn finish(rows: &i64) -> i64 {
        *rows
    }
}

/// The sum, or null for no rows. One that does not fit its type is an error.
#[udf(
    aggregate,
    overload(long) => LongSum,
    overload(double) => DoubleSum,
    overload(biginteger) => DecimalSum<i128>,
    overload(bigdecimal) => DecimalSum<Decimal>,
)]
struct Sum;

/// A sum that may wrap on its way to a result that fits, so that the order of the rows does not matter.
#[derive(Default, Record)]
struct Wrapping {
    sum: i64,
    /// Upwards less downwards.
    wraps: i32,
    has_rows: bool,
}

impl Wrapping {
    #[inline]
    fn wrapped(&mut self, times: i32) -> Result<(), Overflow> {
        self.wraps.try_add(times).map(|wraps| self.wraps = wraps)
    }
}

struct LongSum;

#[udf(aggregate, unlisted)]
impl LongSum {
    fn update(state: &mut Wrapping, x: i64) -> Result<(), Overflow> {
        let (sum, has_wrapped) = state.sum.overflowing_add(x);
        (state.sum, state.has_rows) = (sum, true);
        if has_wrapped { state.wrapped(x.signum() as i32) } else { Ok(()) }
    }

    fn retract(state: &mut Wrapping, x: i64) -> Result<(), Overflow> {
        let (sum, has_wrapped) = state.sum.overflowing_sub(x);
        state.sum = sum;
        if has_wrapped { state.wrapped(-x.signum() as i32) } else { Ok(()) }
    }

    fn merge(state: &mut Wrapping, other: &Wrapping) -> Result<(), Overflow> {
        state.wraps = state.wraps.try_add(other.wraps)?;
        if other.has_rows { Self::update(state, other.sum) } else { Ok(()) }
    }

    fn finish(state: &Wrapping) -> Result<Option<i64>, Overflow> {
        if state.wraps == 0 { Ok(state.has_rows.then_some(state.sum)) } else { Err(Overflow) }
    }
}

struct DoubleSum;

/// No sum comes back to this once a row has been added, so it can mean "no rows" in half the memory of an `Option`.
const NO_ROWS: f64 = -0.0;

// No `retract`: subtracting a float does not undo adding it.
#[udf(aggregate, unlisted)]
impl DoubleSum {
    fn reset() -> f64 {
        NO_ROWS
    }

    fn update(sum: &mut f64, x: f64) {
        // Adding zero makes a negative zero positive.
        *sum += x + 0.0;
    }

    fn merge(sum: &mut f64, other: &f64) {
        *sum += other;
    }

    fn finish(sum: &f64) -> Option<f64> {
        (sum.to_bits() != NO_ROWS.to_bits()).then_some(*sum)
    }
}

trait Exact: Copy {
    fn plus(self, other: Self) -> Result<Self, Overflow>;
}

impl Exact for i128 {
    fn plus(self, other: Self) -> Result<Self, Overflow> {
        self.try_add(other)
    }
}

impl Exact for Decimal {
    fn plus(self, other: Self) -> Result<Self, Overflow> {
        self.try_add(other)
    }
}

struct DecimalSum<T>(T);

#[udf(aggregate, unlisted, for T in [i128, Decimal])]
impl<T: Exact> DecimalSum<T> {
    fn update(sum: &mut Option<T>, x: T) -> Result<(), Overflow> {
        *sum = Some(sum.map_or(Ok(x), |sum| sum.plus(x))?);
        Ok(())
    }

    fn merge(sum: &mut Option<T>, other: &Option<T>) -> Result<(), Overflow> {
        other.map_or(Ok(()), |x| Self::update(sum, x))
    }

    fn finish(sum: &Option<T>) -> Option<T> {
        *sum
    }
}

struct Avg;

/// The mean, or null for no rows.
#[udf(aggregate)]
impl Avg {
    fn update(state: &mut (f64, i64), x: f64) {
        *state = (state.0 + x, state.1 + 1);
    }

    fn merge(state: &mut (f64, i64), other: &(f64, i64)) {
        *state = (state.0 + other.0, state.1 + other.1);
    }

    fn finish(&(sum, rows): &(f64, i64)) -> Option<f64> {
        (rows > 0).then(|| sum / rows as f64)
    }
}

/// Defines MIN or MAX: once for the types worth a kernel of their own, and once for all others.
macro_rules! extreme {
    ($docs:literal, $name:literal, $numbers:ident, $others:ident, $wins:path) => {
        struct $numbers;

        #[doc = $docs]
        #[udf(aggregate, name = $name, for T in [i32, i64, f32, f64])]
        impl $numbers {
            fn update<T: Number>(best: &mut Option<T>, x: T) {
                if best.is_none_or(|best| $wins(order(x, best))) {
                    *best = Some(x);
                }
            }

            fn merge<T: Number>(best: &mut Option<T>, other: &Option<T>) {
                other.iter().for_each(|x| Self::update(best, *x));
            }

            fn finish<T: Number>(best: &Option<T>) -> Option<T> {
                *best
            }
        }

        struct $others;

        #[udf(aggregate, unlisted, output = same_as(x))]
        impl $others {
            fn update(best: &mut Value<'static>, x: Any) {
                let x = x.value();
                if best.is_null() || $wins(x.cmp(best)) {
                    *best = x.into_owned();
                }
            }

            fn merge(best: &mut Value<'static>, other: &Value<'static>) {
                if !other.is_null() {
                    Self::update(best, other.into());
                }
            }

            fn finish<'a>(best: &'a Value<'static>) -> Value<'a> {
                best.borrowed()
            }
        }

        const _: () = {
            #[udf(aggregate, name = $name, overload(chararray) => $others)]
            #[udf(overload(biginteger) => $others, overload(bigdecimal) => $others)]
            #[udf(overload(date) => $others, overload(datetime) => $others)]
            struct Table;
        };
    };
}

/// As SQL has it: NaN is greater than every number.
fn order<T: Number>(a: T, b: T) -> std::cmp::Ordering {
    a.partial_cmp(&b).unwrap_or_else(|| a.to_f64().is_nan().cmp(&b.to_f64().is_nan()))
}

extreme!("The least value, or null for no rows.", "min", NumberMin, ValueMin, std::cmp::Ordering::is_lt);
extreme!("The greatest value, or null for no rows.", "max", NumberMax, ValueMax, std::cmp::Ordering::is_gt);
