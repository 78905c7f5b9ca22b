"""A throwaway PostgreSQL cluster on loopback."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

import pg8000.native
import pytest


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def need(program, *folders):
    """A program's path. Without it a test is skipped, except in CI."""
    found = shutil.which(program, path=os.pathsep.join([os.environ["PATH"], *map(str, folders)]))
    if not found:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"needs {program}")
    return Path(found)


class Cluster:
    def __init__(self, folder):
        self._programs = need("pg_ctl", *Path("/usr/lib/postgresql").glob("*/bin")).parent
        self._folder, self._port, self._password = folder, free_port(), uuid4().hex
        self._user = "postgres" if os.getuid() == 0 else None  # It refuses to run as root.
        if self._user:
            shutil.chown(folder, self._user)
        (folder / "password").write_text(self._password)
        self._run("initdb", "-Uintone", "-Ascram-sha-256", "--pwfile=password", "-EUTF8", "--no-locale", "-N")

    def start(self):
        settings = f"-h 127.0.0.1 -p {self._port} -k '' -c fsync=off"
        self._run("pg_ctl", "start", "-l", "log", "-o", settings)

    def stop(self):
        self._run("pg_ctl", "stop", "-m", "fast")

    def empty_database(self, name):
        """Its URL. Emptying one is far quicker than making and removing many."""
        with self._connect("postgres") as connection:
            if not connection.run("SELECT 1 FROM pg_database WHERE datname = :name", name=name):
                connection.run(f"CREATE DATABASE {name}")
        with self._connect(name) as connection:
            connection.run("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
        return f"postgres://intone:{self._password}@127.0.0.1:{self._port}/{name}?sslmode=prefer"

    def _connect(self, database):
        return pg8000.native.Connection("intone", "127.0.0.1", database, self._port, self._password)

    def _run(self, program, *arguments):
        command = [self._programs / program, "-D", "data", *arguments]
        subprocess.run(command, cwd=self._folder, user=self._user, check=True, stdout=subprocess.DEVNULL)


@contextmanager
def running_cluster():
    with tempfile.TemporaryDirectory() as folder:
        cluster = Cluster(Path(folder))
        cluster.start()
        try:
            yield cluster
        finally:
            cluster.stop()
