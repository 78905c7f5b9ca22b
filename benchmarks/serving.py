"""`intone serve` in a process of its own, for the benchmarks and the tests."""

import os
import subprocess
import sys
from contextlib import contextmanager
from types import SimpleNamespace


@contextmanager
def intone_serve(home):
    """Gives the server's `url`, the owner's sign-in `link` and its `pid`, and kills it at the end."""
    command = [sys.executable, "-m", "intone", "serve", "--port", "0", "--no-browser"]
    environment = {**os.environ, "INTONE_HOME": str(home), "INTONE_OWNER_SECRET": ""}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            url, link = (process.stdout.readline().split()[-1] for _ in range(2))
            yield SimpleNamespace(url=url, link=link, pid=process.pid)
        finally:
            process.kill()
