"""The manual says what the command does."""

import re
import subprocess
import sys
import zipfile

import pytest
from manual import blocks, check_console


@pytest.mark.parametrize("page", ["docs/reference/command.md", "docs/guide/cookbook.md"])
def test_the_examples_print_what_the_page_shows(udf, page):
    for example in blocks(page, "console"):
        check_console(example, udf)


def test_the_cookbook_quotes_the_example_library(root):
    sources = "".join(path.read_text() for path in (root / "examples/practical/src").glob("*.rs"))
    assert all(recipe.removesuffix("\n") in sources for recipe in blocks("docs/guide/cookbook.md", "rust"))


def test_every_option_is_on_the_page(root, run):
    page = (root / "docs/reference/command.md").read_text()
    for command in ["new", "query", "list", "explain", "check", "build", "diff"]:
        for short, long in re.findall(r"^ +(?:(-\w), )?(--[\w-]+)", run.ok(command, "-h").stdout, re.MULTILINE):
            assert long == "--help" or f"`{short or long}" in page, long


def test_the_readme_shows_what_its_command_and_the_compiler_print(root, udf):
    [example] = blocks("README.md", "console")
    check_console(example, udf)
    assert blocks("README.md", "text") == [(root / "ui-tests/fail/overloads/key_differs.stderr").read_text()]


def test_the_readme_quotes_the_example_library(root):
    [function] = blocks("README.md", "rust")
    assert function in (root / "examples/tour/src/lib.rs").read_text()


def test_the_readme_calls_it_in_duckdb_and_polars(tour, tmp_path):
    [program] = blocks("README.md", "python")
    with zipfile.ZipFile(next(tour.parent.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path)
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.DOTALL | re.MULTILINE)


def anchors(page):
    """As GitHub makes them from headings. The second of two equal headings gets `-1`."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    names = [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
    return {f"{name}-{seen}" if (seen := names[:at].count(name)) else name for at, name in enumerate(names)}


def test_every_link_leads_somewhere(root):
    broken = []
    for page in [root / "README.md", root / "CONTRIBUTING.md", *(root / "docs").rglob("*.md")]:
        for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose(page))):
            path, _, anchor = link.partition("#")
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.relative_to(root)}: {link}")
    assert not broken
