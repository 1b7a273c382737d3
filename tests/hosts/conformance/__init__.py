"""The conformance suite: queries with their right answers, and what an adapter needs to run them in a host."""

import sys
from pathlib import Path

# The adapters are the command's own. This also serves `python -m conformance.support`, which pytest does not start.
sys.path.append(str(Path(__file__).resolve().parents[3] / "udf-runtime/cli/python"))
