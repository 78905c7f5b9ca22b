import json
import shutil
import subprocess
import sys
from contextlib import ExitStack

import pytest

from intone.cli import main
from intone.cli.output import print_results
from intone.examples import READING_EXAMPLES
from tests.hosting.space import ROOT

distributed = pytest.importorskip("distributed")


@pytest.fixture
def cluster(tmp_path, monkeypatch):
    """A scheduler's address, and two workers that cannot see the client's folder."""
    (tmp_path / "workers").mkdir()
    monkeypatch.setenv("PYTHONPATH", str(ROOT))  # This checkout, whichever one is installed.
    with ExitStack() as stack:
        local = distributed.LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0")
        address, workers = stack.enter_context(local).scheduler_address, []
        command = [sys.executable, "-m", "dask", "worker", address, "--host", "127.0.0.1", "--nthreads", "1"]
        for _ in range(2):
            options = ["--no-nanny", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
            workers.append(
                stack.enter_context(subprocess.Popen([*command, *options], cwd=tmp_path / "workers"))
            )
            stack.callback(workers[-1].kill)
        local.wait_for_workers(2, timeout=120)
        yield address, workers


def test_two_workers_give_one_processes_results_even_if_one_is_killed(cluster, tmp_path, monkeypatch, capsys):
    address, workers = cluster
    monkeypatch.chdir(tmp_path)
    names = [shutil.copy(example.path, example.path.name) for example in READING_EXAMPLES[:2]]
    (tmp_path / "notes.wav").write_text("not sound")
    paths = [*names, "missing.wav", "notes.wav", *names]

    def run(*arguments):
        status = main([*arguments, *paths, "--json"])
        return status, [json.loads(line) for line in capsys.readouterr().out.splitlines()]

    def kill_after_the_first(outcomes, **options):
        def passed_on():
            for outcome in outcomes:
                yield outcome
                workers[0].kill()

        return print_results(passed_on(), **options)

    for command in (["emotion"], ["read", "--text", READING_EXAMPLES[0].text]):
        status, alone = run(*command)
        assert (status, ["error" in line for line in alone]) == (1, [False] * 2 + [True] * 2 + [False] * 2)
        if "read" in command:
            monkeypatch.setattr("intone.cli.reading.print_results", kill_after_the_first)
        assert run(*command, "--scheduler", address) == (status, alone)
    assert [worker.poll() is None for worker in workers] == [False, True]
