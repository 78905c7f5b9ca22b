import subprocess
import sys

import pytest

from intone.cli import main


def test_the_bare_command_lists_what_it_can_do(capsys):
    with pytest.raises(SystemExit, match="0"):
        main([])
    assert "start the web app" in capsys.readouterr().out


def test_a_reader_that_stops_early_gets_no_traceback():
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-m", "intone", "models"], **pipes) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)
