"""Runs queries in a new JVM, and prints what each gives. test_spark_limits.py caps its memory."""

import json
import sys
from pathlib import Path

import spark_cluster
from py4j.protocol import Py4JJavaError
from pyspark.errors import PySparkException


def outcome(spark, sql):
    try:
        return str(spark_cluster.rows(spark, sql)[0][0])
    except (PySparkException, Py4JJavaError) as error:
        return str(error)


if __name__ == "__main__":
    session = spark_cluster.session(Path(sys.argv[1]))
    print(json.dumps([outcome(session, sql) for sql in sys.argv[2:]]))
