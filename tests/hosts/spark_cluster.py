"""The one Spark cluster of a test run: two executor processes, on loopback."""

import atexit
import contextlib
import functools
import os
import resource
import shutil
import sys
import tempfile
import zipfile
from pathlib import Path

import pyspark
import wheels
from pyspark.sql import SparkSession
from udf_hosts.in_spark import LOOPBACK


def start(master, settings):
    """A session that keeps its files in a temporary folder, and stops when Python does."""
    folder = tempfile.TemporaryDirectory(prefix="udf-spark-", ignore_cleanup_errors=True)
    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", SPARK_LOCAL_HOSTNAME="127.0.0.1", PYSPARK_PYTHON=sys.executable)
    os.environ.update(SPARK_LOCAL_DIRS=folder.name)
    settings = {**LOOPBACK, "spark.sql.warehouse.dir": folder.name, "spark.log.level": "OFF", **settings}
    spark = SparkSession.builder.master(master).config(map=settings).getOrCreate()
    spark.sparkContext.setLogLevel("OFF")
    # A local cluster's executors copy every jar to here. These run last to first.
    copies = Path(pyspark.__file__).parent / "work" / spark.sparkContext.applicationId
    atexit.register(shutil.rmtree, copies, ignore_errors=True)
    atexit.register(folder.cleanup)
    atexit.register(spark.stop)
    return spark


@functools.cache
def session(dist, is_connect=False):
    # Hundreds of tiny queries never repay the optimising compiler.
    short_lived = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
    settings = {
        "spark.jars": str(dist / "suite.jar"),
        "spark.sql.catalog.suite": "udf.suite.Catalog",
        "spark.driver.extraJavaOptions": short_lived,
        "spark.executor.extraJavaOptions": short_lived,
        "spark.scheduler.minRegisteredResourcesRatio": "1",
        "spark.cores.max": "2",
        "spark.task.maxFailures": "2",
        "spark.locality.wait": "0",
        "spark.sql.shuffle.partitions": "2",
        "spark.sql.adaptive.enabled": "false",
        "spark.sql.session.timeZone": "UTC",
        "spark.sql.timeType.enabled": "true",
        # Or the driver would evaluate small tables itself.
        "spark.sql.optimizer.excludedRules": "org.apache.spark.sql.catalyst.optimizer.ConvertToLocalRelation",
        # A fault in generated code must not be hidden by a second try.
        "spark.sql.codegen.fallback": "false",
    }
    if pyspark.__version__.startswith("3."):
        settings |= {
            "spark.sql.extensions": "udf.suite.Extensions",
            "spark.sql.legacy.createHiveTableByDefault": "false",
        }
    if is_connect:
        # The server knows nothing of the library until the wheel registers it.
        spark = start_connect({key: value for key, value in settings.items() if "suite" not in key + value})
        wheels.module(dist).register(spark)
        return spark
    if resource.getrlimit(resource.RLIMIT_AS)[0] != resource.RLIM_INFINITY:
        # One small JVM, since by default each reserves gigabytes of address space.
        small = f"{short_lived} -XX:CompressedClassSpaceSize=160m -XX:ReservedCodeCacheSize=64m -Xss1m"
        return start("local[1]", settings | {"spark.driver.memory": "512m", "spark.driver.extraJavaOptions": small})
    return start(os.environ.get("UDF_TEST_SPARK_MASTER", "local-cluster[2,1,1024]"), settings)


def start_connect(settings):
    """The same for a session of a Connect server."""
    folder = tempfile.TemporaryDirectory(prefix="udf-spark-", ignore_cleanup_errors=True)
    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable, SPARK_LOCAL_DIRS=folder.name)
    own = {"spark.connect.grpc.binding.address": "127.0.0.1", "spark.sql.warehouse.dir": folder.name}
    atexit.register(folder.cleanup)
    return SparkSession.builder.remote("local[2]").config(map=LOOPBACK | own | settings).getOrCreate()


@contextlib.contextmanager
def settings(spark, values):
    """Changes settings under `spark.sql` for a while."""
    before = {key: spark.conf.get(f"spark.sql.{key}") for key in values}
    try:
        for key, value in values.items():
            spark.conf.set(f"spark.sql.{key}", value)
        yield
    finally:
        for key, value in before.items():
            spark.conf.set(f"spark.sql.{key}", value)


def rows(spark, sql):
    return [tuple(row) for row in spark.sql(sql).collect()]


@contextlib.contextmanager
def altered_jar(spark, dist, folder, alter):
    """The driver's classes come from a copy of the jar. `alter(name, contents)` gives a file's contents, or None."""
    copied = folder / "suite.jar"
    with zipfile.ZipFile(dist / "suite.jar") as jar, zipfile.ZipFile(copied, "w") as copy:
        for name in jar.namelist():
            if (contents := alter(name, jar.read(name))) is not None:
                copy.writestr(name, contents)
    jvm = spark._jvm
    urls = spark.sparkContext._gateway.new_array(jvm.java.net.URL, 1)
    urls[0] = jvm.java.net.URL(copied.as_uri())
    thread = jvm.Thread.currentThread()
    usual = thread.getContextClassLoader()
    thread.setContextClassLoader(jvm.java.net.URLClassLoader(urls, jvm.ClassLoader.getSystemClassLoader()))
    try:
        yield
    finally:
        thread.setContextClassLoader(usual)


def shuffled_bytes(frame):
    """Runs a query that has one exchange, and gives the bytes that crossed it, before compression."""
    frame.collect()
    step = frame._jdf.queryExecution().executedPlan()
    while step.nodeName() != "Exchange":
        step = step.children().head()
    return step.metrics().apply("dataSize").value()
