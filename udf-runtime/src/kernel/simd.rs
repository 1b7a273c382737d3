//! Compiles a row loop for each set of vector instructions, and chooses among them at run time.

/// A loop, with the author's function inlined. What it only reads and what it only writes are separate parameters, so
/// that the compiler knows that they do not overlap.
pub(super) trait Loop<In: ?Sized, Out: ?Sized> {
    type Result;

    /// # Safety
    /// As each loop says.
    unsafe fn run(self, input: &In, output: &mut Out) -> Self::Result;
}

/// # Safety
/// As for the loop's `run`.
#[inline]
pub(super) unsafe fn dispatch<In: ?Sized, Out: ?Sized, L: Loop<In, Out>>(
    body: L,
    input: &In,
    output: &mut Out,
) -> L::Result {
    // SAFETY: each arm only calls the loop's `run`, at a level that the processor was found to have.
    unsafe {
        // Unoptimised code is not vectorised, and would only take longer to build.
        #[cfg(all(target_arch = "x86_64", not(debug_assertions)))]
        match *x86::LEVEL {
            x86::Level::Avx512 => return x86::avx512(body, input, output),
            x86::Level::Avx2 => return x86::avx2(body, input, output),
            x86::Level::Baseline => {}
        }
        baseline(body, input, output)
    }
}

/// # Safety
/// As for the loop's `run`.
#[inline(never)]
pub(super) unsafe fn baseline<In: ?Sized, Out: ?Sized, L: Loop<In, Out>>(
    body: L,
    input: &In,
    output: &mut Out,
) -> L::Result {
    // SAFETY: these are the input and output that the loop was made for.
    unsafe { body.run(input, output) }
}

#[cfg(all(target_arch = "x86_64", not(debug_assertions)))]
mod x86 {
    use std::sync::LazyLock;

    use super::Loop;

    #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
    pub(super) enum Level {
        Baseline,
        Avx2,
        Avx512,
    }

    macro_rules! levels {
        ($($level:ident $function:ident [$($feature:tt)*];)*) => {
            $(
                $(#[target_feature(enable = $feature)])*
                #[inline(never)]
                pub(super) unsafe fn $function<In: ?Sized, Out: ?Sized, L: Loop<In, Out>>(body: L, input: &In, output: &mut Out) -> L::Result {
                    // SAFETY: these are the input and output that the loop was made for.
                    unsafe { body.run(input, output) }
                }
            )*

            fn detect() -> Level {
                $(if $(is_x86_feature_detected!($feature))&&* {
                    return Level::$level;
                })*
                Level::Baseline
            }
        };
    }

    levels! {
        Avx512 avx512 ["avx512f" "avx512bw" "avx512cd" "avx512dq" "avx512vl" "bmi1" "bmi2" "lzcnt" "popcnt"];
        Avx2 avx2 ["avx2" "fma" "bmi1" "bmi2" "lzcnt" "popcnt"];
    }

    /// The best that the processor has, unless `UDF_SIMD` asks for less.
    pub(super) static LEVEL: LazyLock<Level> = LazyLock::new(|| match std::env::var("UDF_SIMD").as_deref() {
        Ok("baseline") => Level::Baseline,
        Ok("avx2") => detect().min(Level::Avx2),
        _ => detect(),
    });
}
