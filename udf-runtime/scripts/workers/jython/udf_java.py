# mypy: ignore-errors
"""The user's CLASSPATH, and Pig's own classes if they are on it."""

import os
import sys

import udf_schema
from java.io import File
from java.lang import Class, ClassLoader, ClassNotFoundException, LinkageError, System, Thread
from java.lang.reflect import Modifier
from java.net import URI, URLClassLoader
from java.nio.file import Files, FileSystems

SCHEMA = "org.apache.pig.impl.logicalLayer.schema.Schema"
found = {}


def class_path():
    for entry in filter(None, (System.getenv("CLASSPATH") or "").split(os.pathsep)):
        folder, name = os.path.split(entry)
        if name != "*":
            yield entry
        elif os.path.isdir(folder or "."):
            for jar in sorted(os.listdir(folder or ".")):
                if jar.lower().endswith(".jar"):
                    yield os.path.join(folder, jar)


def add_class_path():
    entries = filter(os.path.exists, class_path())
    # A launcher may ignore CLASSPATH.
    if not set(entries) <= set(System.getProperty("java.class.path").split(os.pathsep)):
        urls = [File(entry).toURI().toURL() for entry in entries]
        loader = URLClassLoader(urls, Thread.currentThread().getContextClassLoader())
        Thread.currentThread().setContextClassLoader(loader)
        sys.setClassLoader(loader)
    # `import *` needs the names of a package's classes.
    for entry in entries:
        if os.path.isdir(entry):
            sys.packageManager.addDirectory(File(entry))
        else:
            sys.packageManager.addJar(entry, False)


def list_own_packages(source):
    """Lists the packages of Java's own that a script names. Jython does so only up to Java 8, or with a cache."""
    if "java" not in source or System.getProperty("java.version").startswith("1."):
        return
    import re

    files = FileSystems.getFileSystem(URI("jrt:/"))
    for package in set(re.findall(r"\bjavax?(?:\.[a-z][a-z0-9]*\b)+", source)):
        for module in names_in(files.getPath("/packages", package)):
            names = names_in(files.getPath("/modules", module, package.replace(".", "/")))
            classes = [name[:-6] for name in names if re.match(r"[A-Z]\w*\.class$", name)]
            public = [name for name in classes if is_public(package + "." + name)]
            sys.packageManager.makeJavaPackage(package, ",".join(public), None)


def names_in(folder):
    return [str(path.getFileName()) for path in Files.newDirectoryStream(folder)] if Files.isDirectory(folder) else []


def is_public(name):
    return Modifier.isPublic(Class.getModifiers(Class.forName(name, False, ClassLoader.getSystemClassLoader())))


def find(name):
    """A class, or None if it or something that it needs is not on the class path."""
    if name not in found:
        try:
            found[name] = Class.forName(name, True, Thread.currentThread().getContextClassLoader())
        except (ClassNotFoundException, LinkageError):
            found[name] = None
    return found[name]


def install(parse, source):
    list_own_packages(source)
    add_class_path()
    if find(SCHEMA):
        return
    # They go into Java's packages, since modules in their place would hide the rest of `org.apache`.
    udf_schema.Utils.parse = staticmethod(parse)
    for path, member in udf_schema.CLASSES:
        package, _, name = path.rpartition(".")
        sys.modules[path] = member
        if member is not udf_schema.FieldSchema:
            sys.packageManager.makeJavaPackage(package, "", None).__dict__[name] = member


def schema_of(fields):
    """Pig's own Schema, if it is there and has these types."""
    return real_schema(fields) if find(SCHEMA) and has_pigs_types(fields) else udf_schema.Schema.received(fields)


def has_pigs_types(fields):
    return all(
        kind.partition("(")[0] in udf_schema.PIG_TYPES and has_pigs_types(inside or ()) for _, kind, inside in fields
    )


def real_schema(fields):
    schema, types = find(SCHEMA)(), find("org.apache.pig.data.DataType")
    for name, kind, inside in fields:
        field = find(SCHEMA).FieldSchema(name, types.findTypeByName(kind.partition("(")[0]))
        field.schema = real_schema(inside) if inside else None
        schema.add(field)
    return schema


def own_field(field):
    inside = field.schema and udf_schema.Schema(map(own_field, field.schema.getFields()))
    kind = find("org.apache.pig.data.DataType").findTypeName(field.type)
    return udf_schema.FieldSchema(field.alias, inside, kind)


def schema_text(output):
    """What a schema function returned, as text if it is a schema."""
    schema = find(SCHEMA)
    if schema and type(output).__name__ == "ResourceSchema":
        output = schema.getPigSchema(output)
    if schema and isinstance(output, (schema, schema.FieldSchema)):
        output = udf_schema.Schema(map(own_field, output.getFields() if isinstance(output, schema) else [output]))
    return output.text() if isinstance(output, (udf_schema.Schema, udf_schema.FieldSchema)) else output
