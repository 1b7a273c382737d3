"""Times a release build of a library of 100 signatures, with its dependencies already built."""

import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

# Ten signatures, of the kinds that a real library has.
TEN = """
#[udf(for T in [i32, i64, f32, f64])]
fn scaled_@<T: Number>(x: T, y: T) -> Result<T, Overflow> { x.try_mul(y)?.try_add(x)?.try_sub(T::default()) }

#[udf]
fn within_@(x: f64, low: Option<f64>) -> bool { x > low.unwrap_or(@.0) }

#[udf]
fn tagged_@(a: &str, b: &str, out: &mut StrWriter) { out.push_str(a); out.push_str("@"); out.push_str(b) }

#[udf]
fn stripped_@(text: &str) -> Option<&str> { text.strip_prefix("@") }

#[udf]
fn above_@(numbers: Bag<i64>) -> i64 { numbers.iter().filter(|n| *n > @).count() as i64 }

#[udf(table)]
fn parts_@(text: &str) -> impl Iterator<Item = &str> { text.split("@") }

struct Mean@;

#[udf(aggregate)]
impl Mean@ {
    fn update(state: &mut (f64, i64), x: f64) { *state = (state.0 + x * @.0, state.1 + 1) }
    fn merge(state: &mut (f64, i64), other: &(f64, i64)) { *state = (state.0 + other.0, state.1 + other.1) }
    fn finish(state: &(f64, i64)) -> Option<f64> { (state.1 > 0).then(|| state.0 / state.1 as f64) }
}
"""

MANIFEST = f"""
[package]
name = "hundred"
edition = "2024"

[lib]
crate-type = ["cdylib"]

[dependencies]
udf-runtime = {{ path = '{ROOT / "udf-runtime"}' }}
udf-sqlite = {{ path = '{ROOT / "udf-runtime/hosts/sqlite"}' }}
"""


def build(crate: Path, copies: int) -> float:
    bodies = [TEN.replace("@", str(number)) for number in range(1, copies + 1)]
    (crate / "src/lib.rs").write_text("use udf_runtime::prelude::*;\nudf_runtime::export!();\n" + "".join(bodies))
    environment = {"CARGO_TARGET_DIR": str(ROOT / "target"), **os.environ}
    start = time.perf_counter()
    subprocess.run(["cargo", "build", "--quiet", "--release"], cwd=crate, env=environment, check=True)
    return time.perf_counter() - start


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        crate = Path(folder)
        (crate / "src").mkdir()
        (crate / "Cargo.toml").write_text(MANIFEST)
        shutil.copy(ROOT / "Cargo.lock", crate)
        build(crate, 1)
        print(f"100 signatures compile in release in {build(crate, 10):.1f} s")


if __name__ == "__main__":
    main()
