"""One Pig for the tests that write their own Pig Latin, with the classes of `pig_probes` registered."""

import subprocess
from pathlib import Path

import pyarrow as pa
from adapter_pig import PIG_HOME
from udf_hosts.in_pig import JAVA_OPTIONS, Session

# For the JRuby and the Groovy that Pig is compiled against.
OPENED = [f"--add-opens=java.base/{name}=ALL-UNNAMED" for name in ("java.lang", "java.io", "java.util", "sun.nio.ch")]


class Pig(Session):
    def __init__(self, folder, preamble=""):
        super().__init__(PIG_HOME, folder, [*JAVA_OPTIONS, *OPENED])
        sources = Path(__file__).with_name("pig_probes").glob("*.java")
        subprocess.run(["javac", "-proc:none", "-cp", PIG_HOME / "*", "-d", folder / "probes", *sources], check=True)
        subprocess.run(["jar", "cf", folder / "probes.jar", "-C", folder / "probes", "."], check=True)
        self.preamble = f"REGISTER '{folder}/probes.jar';\n{preamble}\n"

    def table(self, script, settings=None, **columns):
        return self.run(self.preamble + script, pa.table(columns or {"id": [0]}), settings)

    def rows(self, script, settings=None, **columns):
        result = self.table(script, settings, **columns)
        return list(zip(*(column.to_pylist() for column in result.columns), strict=True))

    def values(self, expression, before="", **columns):
        """The expression for each row. The LIMIT lets Pig run it without a job."""
        script = f"{before}\nt = LIMIT t 1000; result = FOREACH t GENERATE {expression};"
        return [row[0] if len(row) == 1 else row for row in self.rows(script, **columns)]
