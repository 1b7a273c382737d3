"""Reads the manual's examples, and runs those that show a command with its output."""

import os
import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def all_blocks(page):
    """The language and the text of each block of code on a page, whose path starts at the repository's root."""
    return re.findall(r"```(\w+)\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def blocks(page, language):
    found = [text for each, text in all_blocks(page) if each == language]
    assert found, f"{page} has no {language}"
    return found


def check_console(example, udf, folder=ROOT, environment=os.environ):
    """An example is `$ command` and then its output, or the error that it ends with."""
    command, _, shown = example.removeprefix("$ ").partition("\n")
    assert shown, f"{command} shows no output"
    environment = environment | {"PATH": f"{udf.parent}:{environment['PATH']}"}
    done = subprocess.run(command, shell=True, cwd=folder, env=environment, check=False, capture_output=True, text=True)
    if shown.startswith("error:"):
        assert done.returncode != 0 and done.stderr.endswith(shown), done.stderr
    else:
        assert (done.returncode, done.stdout) == (0, shown), done.stderr
