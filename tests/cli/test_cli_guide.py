"""The guide's Rust, built as one crate, answers each query as its page shows."""

import pytest
from manual import blocks, check_console

PAGES = [f"docs/guide/{name}.md" for name in ("functions", "aggregates", "forms", "more-types", "speed")]


@pytest.fixture(scope="module")
def crate(crate_with_features):
    examples = [example for page in PAGES for example in blocks(page, "rust")]
    modules = "".join(f"mod example_{number} {{\n{example}}}\n" for number, example in enumerate(examples))
    folder = crate_with_features("guide")
    (folder / "src/lib.rs").write_text(f"udf_runtime::export!();\n{modules}")
    return folder


@pytest.mark.parametrize("page", PAGES)
def test_each_call_gives_what_the_page_shows(udf, crate, page):
    for example in blocks(page, "console"):
        check_console(example, udf, crate)
