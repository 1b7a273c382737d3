//! Order, stored states, defaults, scratch and the other options.

use udf_runtime::Scratch;
use udf_runtime::prelude::*;

const MODULUS: i64 = 1_000_003;

struct Trail;

/// Each number is the next decimal digit, modulo a prime, so any other order of the rows gives another result.
#[udf(aggregate, ordered)]
impl Trail {
    fn update(state: &mut Option<i64>, digit: i64) -> Result<()> {
        let digit = u32::try_from(digit).map_err(|_| "that is no digit")?;
        *state = Some((state.unwrap_or(0) * 10 + i64::from(digit)) % MODULUS);
        Ok(())
    }

    fn finish(state: &Option<i64>) -> Option<i64> {
        *state
    }
}

struct MergedTrail;

/// As `trail`, with `merge`. The state is the number, and ten to the power of its length.
#[udf(aggregate, ordered, storable)]
impl MergedTrail {
    fn reset() -> (i64, i64) {
        (0, 1)
    }

    fn update(state: &mut (i64, i64), digit: i64) {
        Self::merge(state, &(digit.rem_euclid(MODULUS), 10));
    }

    fn merge(state: &mut (i64, i64), later: &(i64, i64)) {
        *state = ((state.0 * later.1 + later.0) % MODULUS, state.1 * later.1 % MODULUS);
    }

    fn finish(state: &(i64, i64)) -> i64 {
        state.0
    }
}

struct Residues(i64);

/// How many different remainders the numbers leave.
#[udf(aggregate, storable)]
impl Residues {
    fn new(#[udf(default = 10)] modulus: i64) -> Result<Self> {
        if modulus > 0 { Ok(Self(modulus)) } else { Err("the modulus must be positive".into()) }
    }

    fn update(&self, seen: &mut Vec<i64>, x: i64) {
        Self::merge(seen, &vec![x.rem_euclid(self.0)]);
    }

    fn merge(seen: &mut Vec<i64>, other: &Vec<i64>) {
        seen.extend(other);
        seen.sort_unstable();
        seen.dedup();
    }

    fn finish(seen: &Vec<i64>) -> i64 {
        seen.len() as i64
    }
}

struct Least;

/// Its result's type depends on the call.
#[udf(aggregate, storable, for T in [i64, f64])]
impl Least {
    fn update<T: Number>(least: &mut Option<T>, x: T) {
        *least = Some(least.filter(|least| *least <= x).unwrap_or(x));
    }

    fn merge<T: Number>(least: &mut Option<T>, other: &Option<T>) {
        other.iter().for_each(|x| Self::update(least, *x));
    }

    fn finish<T: Number>(least: &Option<T>) -> Option<T> {
        *least
    }
}

#[udf(innocuous)]
fn affine(x: i64, #[udf(default = 2)] times: i64, #[udf(default = 100)] plus: i64) -> Result<i64, Overflow> {
    x.try_mul(times)?.try_add(plus)
}

#[udf(table, innocuous, output = "n:long")]
fn steps(last: u8, #[udf(default = 1)] first: u8, #[udf(default = 1)] step: u8) -> impl Iterator<Item = i64> {
    (i64::from(first)..=i64::from(last)).step_by(step.max(1).into())
}

#[udf]
fn sorted_letters(text: &str, letters: &mut Scratch<Vec<char>>, out: &mut StrWriter) {
    letters.clear();
    letters.extend(text.chars());
    letters.sort_unstable();
    letters.iter().for_each(|letter| out.push(*letter));
}

/// It repeats its argument in its error and in its panic.
#[udf(secret, check(skip))]
fn pin_length(pin: &str) -> Result<i64> {
    assert!(!pin.starts_with('!'), "it starts badly: {pin}");
    pin.parse::<u32>().map_err(|_| format!("{pin} is no PIN"))?;
    Ok(pin.len() as i64)
}

/// The number itself.
#[deprecated(note = "write the number")]
#[udf]
fn itself(x: i64) -> i64 {
    x
}

/// The size of the batch that each row came in.
#[udf(batch = 3, check(skip))]
fn batch_size(rows: &[Option<i64>]) -> Vec<i64> {
    vec![rows.len() as i64; rows.len()]
}

#[udf(batch = 100)]
fn parse_batch(texts: &[&str], #[udf(default = 10)] radixes: &[i32]) -> Vec<Result<i64>> {
    let parse = |(text, radix): (&&str, &i32)| match radix {
        2..=36 => Ok(i64::from_str_radix(text, *radix as u32)?),
        _ => Err("no such radix".into()),
    };
    texts.iter().zip(radixes).map(parse).collect()
}

#[udf(batch = 100, check(skip))]
fn one_too_many(rows: &[i64]) -> Vec<i64> {
    vec![0; rows.len() + 1]
}

/// Later rows finish first.
#[udf(concurrency = 4, check(skip))]
async fn after_pause(milliseconds: i64) -> Result<i64> {
    tokio::time::sleep(std::time::Duration::from_millis(milliseconds.try_into()?)).await;
    Ok(milliseconds)
}
