import json
import time
from pathlib import Path

import numpy as np
import pytest

from intone import score_reading
from intone.cli import main
from intone.registry.discovery import installed_registry
from intone.registry.reading_results import DEFAULT_SCORER


@pytest.fixture
def home(storage, monkeypatch):
    """The commands open the pages' store, and a scorer made here is gone afterwards."""
    with monkeypatch.context() as patch:
        patch.setenv("INTONE_HOME", str(storage.folder))
        patch.setenv("INTONE_DATABASE_URL", storage.database_url)
        patch.setenv("INTONE_BUCKET", str(storage.bucket or ""))
        yield
    installed_registry().refresh()


@pytest.fixture
def fill(lead, home, tmp_path):
    def fill_(rows, *, stricter=0):
        lines = [f"{row['id']},{row['path']},{row['text']},{row['speaker']},{row['age']}" for row in rows]
        (tmp_path / "manifest.csv").write_text("\n".join(["id,path,text,speaker,age", *lines]))
        assert main(["panel", "add", lead.name, str(tmp_path / "manifest.csv")]) == 0
        lines = [f"{row['id']},{max(float(row['fluency']) - stricter, 0)}" for row in rows]
        (tmp_path / "ratings.csv").write_text("\n".join(["id,Published", *lines]))
        assert main(["panel", "import", lead.name, str(tmp_path / "ratings.csv")]) == 0

    return fill_


def finished(lead):
    while lead.client.get(f"{lead.home}/job").json()["running"]:
        time.sleep(0.1)
    return lead.page("/results")


def scorer_row(lead, name):
    return next(row for row in lead.table("scorers") if row["scorer"] == name)


@pytest.mark.parametrize("storage", ["sqlite"], indirect=True)
def test_a_mistaken_command_is_named_and_leaves_nothing(lead, home, tmp_path, capsys):
    for arguments, cause in (
        (["add", "Spring", str(tmp_path / "missing.csv")], "cannot be opened"),
        (["report", "Spring"], "no study named"),
        (["report", lead.name, "--scale", "accuracy"], "only fluency"),
        (["export", lead.name, str(tmp_path / "results.xls")], ".xlsx or .csv"),
    ):
        assert main(["panel", *arguments]) == 1
        assert cause in capsys.readouterr().err


def test_the_yardsticks_match_a_hand_calculation(lead):
    lead.import_("recording,A,B\nx,2,4\ny,6,6\nz,8,10\ndisputed,0,9\n")
    assert float(scorer_row(lead, "always the mean")["rmse"]) == 3
    assert float(scorer_row(lead, "one expert against the others")["rmse"]) == round((16 / 5) ** 0.5, 4)
    assert "agree on 3 of 4" in lead.page("/results")


def test_an_empty_study_has_a_dashboard_and_too_little_to_learn_from(lead):
    assert lead.page("/results").count("undefined") == 3
    lead.post("/learn", data={"base": DEFAULT_SCORER})
    assert "Too few ratings" in finished(lead)


@pytest.mark.parametrize("storage", ["sqlite"], indirect=True)
def test_rmse_leaves_out_what_the_scorer_learned_from(lead, fill, corpus_rows):
    unseen = corpus_rows("speechocean762", split="test")[::400]
    fill(unseen + corpus_rows("speechocean762", split="train")[:2])
    lead.post("/score")
    assert "The worst misses" in finished(lead)
    misses = np.array(
        [score_reading(row["path"], row["text"]).fluency / 10 - float(row["fluency"]) for row in unseen]
    )
    row = scorer_row(lead, DEFAULT_SCORER)
    assert (row["n"], row["learned_from"]) == (str(len(unseen)), "2")
    assert float(row["rmse"]) == pytest.approx((misses @ misses / (len(unseen) - 1)) ** 0.5, abs=1e-3)


@pytest.mark.parametrize("storage", ["postgresql"], indirect=True)
def test_learning_a_stricter_panel_gives_a_new_scorer(lead, fill, corpus_rows, capsys):
    *rows, unheard = corpus_rows("speechocean762", split="test")[::33]
    fill(rows, stricter=2)
    capsys.readouterr()
    assert main(["panel", "learn", lead.name, "--name", "strict", "--json"]) == 0
    learned = json.loads(capsys.readouterr().out)
    assert learned["after"] < 0.75 * learned["before"]

    audio = Path(unheard["path"])
    before, after = (
        score_reading(audio, unheard["text"], scorer=name) for name in (DEFAULT_SCORER, "strict")
    )
    assert 5 < before.fluency - after.fluency < 35
    assert (after.words, after.accuracy) == (before.words, before.accuracy)
    plugins = installed_registry().reading_plugins
    assert plugins["strict"].languages == ("en",)
    assert plugins["strict"].trained_on() > plugins[DEFAULT_SCORER].trained_on()
    assert scorer_row(lead, "strict")["rmse"] == ""
    assert "withheld" in (page := lead.page("/results"))
    assert "The new scorer is “strict”" in page
    assert main(["panel", "learn", lead.name, "--name", "strict"]) == 1
