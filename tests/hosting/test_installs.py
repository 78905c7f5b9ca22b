import json
import os
import subprocess
import sys
import tomllib

import yaml

from intone.examples import READING_EXAMPLES
from tests.hosting.space import ROOT, check_out, requirements

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]


def pip(*arguments):
    options = ["--quiet", "--no-deps", "--no-index", "--no-build-isolation"]
    subprocess.run([sys.executable, "-m", "pip", *arguments, *options], check=True)


def files_in(folder):
    return {path.relative_to(folder) for path in folder.rglob("*") if path.is_file()}


def test_a_space_installs_what_the_project_depends_on():
    assert sorted(requirements()) == sorted(PROJECT["dependencies"]), "copy them to requirements.txt"


def test_the_front_matter_names_this_gradio_python_and_launcher():
    card = yaml.safe_load((ROOT / "README.md").read_text(encoding="utf-8").split("---\n")[1])
    assert f"{card['sdk']}=={card['sdk_version']}" in PROJECT["dependencies"]
    assert f">={card['python_version']}" == PROJECT["requires-python"]
    assert (ROOT / card["app_file"]).is_file()


def test_a_wheel_and_a_git_install_are_whole_and_run_outside_the_checkout(tmp_path, bare_python):
    source = check_out(tmp_path / "source")
    package = files_in(source / "intone")
    git = ["git", "-C", source, "-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    for arguments in (["init", "-q"], ["add", "."], ["commit", "-qm", "All"]):
        subprocess.run([*git, *arguments], check=True)
    pip("wheel", source, "--wheel-dir", tmp_path)
    example = READING_EXAMPLES[0]
    for name, origin in (("wheel", next(tmp_path.glob("*.whl"))), ("git", f"git+{source.as_uri()}")):
        site = tmp_path / name
        pip("install", origin, "--target", site, "--no-compile")
        assert {path.name for path in site.iterdir() if path.suffix != ".dist-info"} == {"intone", "bin"}
        assert files_in(site / "intone") == package
        both = (
            "import sys; from intone.cli import main; _, path, text = sys.argv;"
            "sys.exit(main(['emotion', path, '--json']) or main(['read', path, '--text', text, '--json']))"
        )
        printed = subprocess.check_output(
            [bare_python, "-c", both, site / "intone/examples" / example.path.name, example.text],
            cwd=site,
            env={**os.environ, "PYTHONPATH": ""},
        )
        emotion, reading = map(json.loads, printed.splitlines())
        assert emotion["label"] in emotion["probabilities"]
        assert reading["accuracy"] > 50
