"""The programs that were written against the first release stay as they were. `cargo test --test released` runs them."""

import hashlib
from pathlib import Path

HERE = Path(__file__).parent


def test_the_frozen_programs_are_unchanged():
    sources = [*HERE.glob("*/**/*.rs"), *HERE.glob("*/**/*.py"), *HERE.glob("*.json")]
    found = {str(path.relative_to(HERE)): hashlib.sha256(path.read_bytes()).hexdigest() for path in sources}
    recorded = {name: digest for digest, name in map(str.split, (HERE / "SHA256SUMS").read_text().splitlines())}
    assert found == recorded, "if a frozen program fails, mend the toolkit and leave the program as it was"
