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

/// The sum of longs as their high and low halves, which cannot overflow on the way to a result that fits, whatever the
/// order of the rows, and which a processor adds many at a time.
#[derive(Default, Record)]
struct Halves {
    high: i64,
    low: u64,
    rows: i64,
}

struct LongSum;

#[udf(aggregate, unlisted)]
impl LongSum {
    fn update(state: &mut Halves, x: i64) {
        state.high = state.high.wrapping_add(x >> 32);
        state.low = state.low.wrapping_add(x as u64);
        state.rows += 1;
    }

    fn retract(state: &mut Halves, x: i64) {
        state.high = state.high.wrapping_sub(x >> 32);
        state.low = state.low.wrapping_sub(x as u64);
        state.rows -= 1;
    }

    fn merge(state: &mut Halves, other: &Halves) {
        state.high = state.high.wrapping_add(other.high);
        state.low = state.low.wrapping_add(other.low);
        state.rows = state.rows.wrapping_add(other.rows);
    }

    fn finish(state: &Halves) -> Result<Option<i64>> {
        if state.rows > u32::MAX.into() {
            return Err("the halves hold the sum of at most 2^32 - 1 rows; cast the argument to biginteger".into());
        }
        let high = i128::from(state.high) << 32;
        let sum = high + i128::from(state.low.wrapping_sub(high as u64));
        Ok((state.rows > 0).then(|| sum.try_into().map_err(|_| Overflow)).transpose()?)
    }
}

struct DoubleSum;

// No `retract`: subtracting a float does not undo adding it.
#[udf(aggregate, unlisted)]
impl DoubleSum {
    fn update(sum: &mut Option<f64>, x: f64) {
        *sum = Some(sum.unwrap_or(0.0) + x);
    }

    fn merge(sum: &mut Option<f64>, other: &Option<f64>) {
        other.iter().for_each(|x| Self::update(sum, *x));
    }

    fn finish(sum: &Option<f64>) -> Option<f64> {
        *sum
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
            #[udf(
                                                aggregate,
                                                name = $name,
                                                overload(chararray) => $others,
                                                overload(biginteger) => $others,
                                                overload(bigdecimal) => $others,
                                                overload(date) => $others,
                                                overload(datetime) => $others,
                                            )]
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
