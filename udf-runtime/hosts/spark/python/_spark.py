"""Loads the wheel's library into a Spark session."""

import functools
import shutil
import zipfile
from pathlib import Path
from typing import Any

from . import _library


def is_connect(session: Any) -> bool:
    return type(session).__module__.startswith("pyspark.sql.connect")


def register(session: Any) -> None:
    jar, catalog = _jar(), _library.RECORD["spark_catalog"]
    setting = f"spark.sql.catalog.{_library.NAME}"
    if is_connect(session):
        session.addArtifact(str(jar))
        session.conf.set(setting, catalog)
        # A catalog adds `namespace_name` to its session when it is first used.
        session.sql(f"SHOW FUNCTIONS IN `{_library.NAME}`")
        return
    shared = session._jsparkSession.sharedState()
    # Where `--jars` would have put it. After ADD JAR, only the thread that ran it finds a catalog's class.
    loader = shared.jarClassLoader().getParent()
    loader.addURL(session._jvm.java.net.URL(jar.as_uri()))
    session._jsc.addJar(jar.as_uri())
    loader.loadClass(catalog).newInstance().register(session._jsparkSession)
    session.conf.set(setting, catalog)
    # What `newSession` starts from.
    shared.conf().set(setting, catalog)


@functools.cache
def _jar() -> Path:
    """The wheel holds its library once, so its jar comes without it."""
    path = _library.temporary(f"{_library.NAME}.jar")
    shutil.copyfile(_library.file("Spark"), path)
    with zipfile.ZipFile(path, "a") as jar:
        contents = (_library.FOLDER / _library.RECORD["library"]).read_bytes()
        # With no date of its own, so that each process makes the same jar.
        jar.writestr(zipfile.ZipInfo(_library.RECORD["spark_native_entry"]), contents)
    return path
