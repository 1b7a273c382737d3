"""The guide's Rust, built as one crate, answers each query as its page shows."""

import os
import re
import shutil
import subprocess

import pytest

PAGES = ["functions", "aggregates", "forms", "more-types", "speed"]
# It has no hosts, since they would be compiled again for these features.
MANIFEST = """
[package]
name = "guide"
edition = "2024"

[lib]
crate-type = ["cdylib"]

[dependencies]
mimalloc = {{ version = "3.7", features = ["local_dynamic_tls"] }}
serde = {{ version = "1", features = ["derive"] }}
tokio = {{ version = "1", features = ["time"] }}
udf-runtime = {{ path = '{root}/udf-runtime', default-features = false, features = ["async", "json", "uuid"] }}
uuid = "1"

# With these features of syn, which the hosts ask for, and this profile, it reuses the other crates' build of Arrow.
[build-dependencies]
syn = {{ version = "2", features = ["extra-traits", "visit-mut"] }}

[profile.release.package."*"]
codegen-units = 1

[workspace]
"""


def blocks(root, page, language):
    return re.findall(rf"```{language}\n(.*?)```", (root / f"docs/guide/{page}.md").read_text(), re.DOTALL)


def write_crate(root, folder):
    examples = [example for page in PAGES for example in blocks(root, page, "rust")]
    modules = "".join(f"mod example_{number} {{\n{example}}}\n" for number, example in enumerate(examples))
    (folder / "src").mkdir(exist_ok=True)
    (folder / "src/lib.rs").write_text(f"udf_runtime::export!();\n{modules}")
    (folder / "Cargo.toml").write_text(MANIFEST.format(root=root))
    shutil.copy(root / "Cargo.lock", folder)


@pytest.fixture(scope="module")
def crate(root, udf, tmp_path_factory):
    write_crate(root, folder := tmp_path_factory.mktemp("guide"))
    subprocess.run([udf, "list", "--lib", folder], check=True)
    return folder


@pytest.mark.parametrize("page", PAGES)
def test_each_call_gives_what_the_page_shows(root, udf, crate, page):
    environment = os.environ | {"PATH": f"{udf.parent}:{os.environ['PATH']}"}
    examples = blocks(root, page, "console")
    assert examples
    for example in examples:
        command, _, shown = example.removeprefix("$ ").partition("\n")
        done = subprocess.run(
            command, shell=True, cwd=crate, env=environment, check=False, capture_output=True, text=True
        )
        assert shown and (done.stderr.endswith(shown) if shown.startswith("error:") else done.stdout == shown), done
