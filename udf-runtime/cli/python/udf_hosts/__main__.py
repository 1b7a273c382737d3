"""Runs the samples in one host: `python FOLDER/udf_hosts LIBRARY MODULE.CLASS UDF REPORT`."""

import importlib
import importlib.util
import json
import sys
from pathlib import Path


def outcome(folder: Path, library: str, adapter: str, udf: str) -> object:
    if sys.version_info < (3, 10) or not importlib.util.find_spec("pyarrow"):
        return {
            "missing": f"{sys.executable} must be 3.10 or later and have pyarrow; `pip install pyarrow`, or set UDF_PYTHON"
        }
    from udf_hosts.compare import finding
    from udf_hosts.host import Missing, Packages

    module, _, name = adapter.partition(".")
    try:
        host = getattr(importlib.import_module(f"udf_hosts.{module}"), name)(
            Packages(library, folder, Path(udf)), folder
        )
    except ModuleNotFoundError:
        return "not_installed"
    except Missing as why:
        return {"missing": str(why)}
    samples = json.loads((folder / "samples.json").read_text(encoding="utf-8"))
    return {"ran": [finding(host, sample) for sample in samples]}


if __name__ == "__main__":
    top = Path(__file__).parents[1]
    sys.path[0] = str(top)
    library, adapter, udf, report = sys.argv[1:]
    Path(report).write_text(json.dumps(outcome(top, library, adapter, udf)), encoding="utf-8")
