"""Runs a library's functions in each engine, for `udf check --hosts` and for the conformance suite."""
