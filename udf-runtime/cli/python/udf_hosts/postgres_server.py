"""A PostgreSQL server of our own, which listens only on a socket in a private folder."""

import atexit
import os
import shutil
import signal
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import psycopg

from .host import Missing


def pg_config(option: str) -> Path:
    return Path(subprocess.run(["pg_config", option], capture_output=True, text=True, check=True).stdout.strip())


class Server:
    def __init__(self) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="udf-postgres-"))
        self.process: subprocess.Popen[bytes] | None = None
        atexit.register(self.stop)
        # PostgreSQL will not run as root.
        user: dict[str, Any] = {"user": 65534, "group": 65534, "extra_groups": []} if os.geteuid() == 0 else {}
        if user:
            os.chown(self.folder, user["user"], user["group"])
        programs, data = self.programs(), self.folder / "data"
        if not (programs / "initdb").exists():
            raise Missing(f"{programs} has no initdb; install PostgreSQL's server")
        initdb = [programs / "initdb", "--no-sync", "--auth=trust", "--username=udf", "--locale=C", "-EUTF8", data]
        made = subprocess.run([*map(str, initdb)], cwd=self.folder, capture_output=True, text=True, check=False, **user)
        if made.returncode:
            raise Missing(f"initdb failed: {made.stderr.strip()}")
        settings = ["listen_addresses=", "fsync=off", "timezone=UTC", "autovacuum=off", "log_min_messages=fatal"]
        command = [programs / "postgres", "-D", data, "-k", self.folder, "-p5432", *(f"-c{it}" for it in settings)]
        with (self.folder / "log").open("wb") as log:
            self.process = subprocess.Popen([*map(str, command)], cwd=self.folder, stdout=log, stderr=log, **user)
        while not self.is_ready():
            if self.process.poll() is not None:
                raise Missing(f"the server did not start: {(self.folder / 'log').read_text().strip()}")
            time.sleep(0.05)

    def programs(self) -> Path:
        return pg_config("--bindir")

    def is_ready(self) -> bool:
        try:
            self.connect().close()
        except psycopg.OperationalError:
            return False
        return True

    def address(self, database: str = "postgres") -> str:
        return psycopg.conninfo.make_conninfo(host=str(self.folder), port=5432, user="udf", dbname=database)

    def connect(self, database: str = "postgres") -> psycopg.Connection[Any]:
        return psycopg.connect(self.address(database), autocommit=True, client_encoding="utf8", prepare_threshold=None)

    def client(self, program: str, *arguments: object, database: str = "postgres") -> subprocess.CompletedProcess[str]:
        """Runs `psql` or `pg_dump`."""
        command = [pg_config("--bindir") / program, "--dbname", self.address(database), *arguments]
        return subprocess.run([*map(str, command)], capture_output=True, text=True, check=False)

    def load(self, dist: Path, name: str, database: str = "postgres") -> subprocess.CompletedProcess[str]:
        """Runs a library's plain script, on a copy that the server's user can read."""
        copy = Path(tempfile.mkdtemp(dir=self.folder))
        shutil.copytree(dist / "postgres", copy, dirs_exist_ok=True)
        for path in (copy, *copy.iterdir()):
            path.chmod(0o755)
        return self.client("psql", "-X", "-v", f"folder={copy}", "-f", copy / f"{name.lower()}.sql", database=database)

    def stop(self) -> None:
        if self.process:
            self.process.send_signal(signal.SIGQUIT)
            self.process.wait()
        shutil.rmtree(self.folder, ignore_errors=True)
