"""Starts the Python worker. Every version of Python must be able to read this file."""

import sys

if sys.version_info < (3, 9):  # noqa: UP036
    sys.exit("udf needs Python 3.9 or later, and this is " + sys.version.split()[0] + "; set UDF_PYTHON to a newer one")
sys.dont_write_bytecode = True

from udf_worker import Worker

Worker().serve()
