"""The shipped scorers on the synthetic examples."""

import json
from dataclasses import asdict

import numpy as np
import pytest

from intone import ReadingOptions, score_reading
from intone.analysis.reading_totals import overrule, total_score
from intone.audio import SAMPLE_RATE
from intone.audio.effects import add_noise
from intone.audio.pitch import pitch_track
from intone.audio.recording import load_recording
from intone.cli import main
from intone.errors import AudioError, InputError, WrongPassageError
from intone.evaluation.splicing import wav_bytes
from intone.examples import READING_EXAMPLES
from intone.text.parse import parse_passage

FOX, FOX_SLIPS, SPRING, SPRING_SLIPS = READING_EXAMPLES


@pytest.fixture(scope="module")
def fox():
    return score_reading(FOX.path, FOX.text)


@pytest.fixture
def fox_samples():
    return load_recording(FOX.path, max_seconds=60).samples


def word(result, text):
    return next(each for each in result.words if each.text == text)


@pytest.mark.parametrize("example", [FOX, SPRING], ids=["english", "mandarin"])
def test_a_good_reading_scores_well_with_words_in_order(example):
    result = score_reading(example.path, example.text)
    assert result.accuracy >= 85
    assert result.fluency >= 75
    assert result.completeness >= 95
    times = [time for each in result.words if each.start is not None for time in (each.start, each.end)]
    assert times == sorted(times)
    assert json.loads(json.dumps(asdict(result)))["language"] == example.language


@pytest.mark.parametrize(
    ("clean", "example", "skipped"), [(FOX, FOX_SLIPS, "old"), (SPRING, SPRING_SLIPS, "慢")], ids=["en", "zh"]
)
def test_a_skip_and_a_repeat_are_marked_and_cost_points(clean, example, skipped):
    result, without = score_reading(example.path, example.text), score_reading(clean.path, clean.text)
    assert word(result, skipped).status == "omitted"
    assert [extra.kind for extra in result.extras] == ["repeated"]
    assert result.accuracy < without.accuracy
    assert result.fluency < without.fluency


def test_a_dropped_ending_is_marked_on_that_sound_alone():
    marked = word(score_reading(FOX.path, FOX.text.replace("duck", "ducks")), "ducks")
    assert marked.status == "mispronounced"
    assert [sound.heard for sound in marked.sounds] == ["D", "AH", "K", ""]


def test_what_was_heard_does_not_echo_the_passage():
    marked = word(score_reading(FOX.path, FOX.text.replace("brown", "white")), "white")
    assert marked.status == "mispronounced"
    assert marked.heard.startswith("B R AW")


def test_a_number_is_one_timed_word():
    number = word(score_reading(FOX.path, FOX.text.replace("One", "1")), "1")
    assert number.status == "correct"
    assert number.start < number.end


def test_traditional_characters_give_the_same_result():
    traditional = SPRING.text.translate(str.maketrans("来里园红们兴", "來裡園紅們興"))
    results = [score_reading(SPRING.path, text) for text in (SPRING.text, traditional)]
    assert len({(each.total, tuple(mark.status for mark in each.words)) for each in results}) == 1


def test_a_pinned_reading_is_the_only_one_accepted():
    assert word(score_reading(SPRING.path, SPRING.text), "好").status == "correct"
    assert word(score_reading(SPRING.path, SPRING.text.replace("好", "好(xin1)")), "好").status != "correct"


def test_stopping_early_lowers_completeness_and_nothing_else(fox):
    result = score_reading(FOX.path, FOX.text + " When winter arrived, snow covered every field.")
    assert {(each.status, each.score) for each in result.words[len(fox.words) :]} == {("not_reached", None)}
    assert result.completeness < 90
    assert (result.accuracy, result.correct_per_minute) == (fox.accuracy, fox.correct_per_minute)


def test_an_unknown_name_is_not_held_against_the_reader(fox):
    result = score_reading(FOX.path, FOX.text.replace("duck", "Xqzrtaph"))
    assert word(result, "Xqzrtaph").status == "unjudged"
    assert result.accuracy > fox.accuracy - 2


def test_a_name_that_no_dictionary_has_is_judged_by_its_letters():
    assert parse_passage("Dukk").words[0].guessed
    assert word(score_reading(FOX.path, FOX.text.replace("duck", "Dukk")), "Dukk").status == "correct"


def test_progress_rises_to_one(fox_samples):
    shares = []
    score_reading(wav_bytes(np.tile(fox_samples, 2)), f"{FOX.text} {FOX.text}", progress=shares.append)
    assert shares == sorted(shares)
    assert shares[0] < shares[-1] == 1


def test_a_latin_word_in_chinese_is_unjudged_and_the_rest_is_marked():
    result = score_reading(SPRING.path, SPRING.text.replace("公园", "Park"))
    assert word(result, "Park").status == "unjudged"
    assert result.completeness == 100


def test_an_unread_title_is_no_error_but_an_unread_first_line_is(fox):
    assert score_reading(FOX.path, "Best Of Times\n" + FOX.text).accuracy == fox.accuracy
    assert score_reading(FOX.path, "Best of times.\n" + FOX.text).words[0].status == "omitted"


def test_long_talk_after_a_short_passage_does_not_hide_it():
    result = score_reading(FOX.path, FOX.text.partition(".")[0])
    assert result.completeness == 100
    assert {extra.kind for extra in result.extras} == {"inserted"}


def test_only_the_putonghua_rule_counts_an_insertion():
    text = FOX.text.replace("morning ", "")
    cbm, putonghua = (
        score_reading(FOX.path, text, options=ReadingOptions(rule=rule)) for rule in ("cbm", "putonghua")
    )
    assert "inserted" in [extra.kind for extra in cbm.extras]
    assert putonghua.correct_per_minute < cbm.correct_per_minute


def test_a_hesitation_lowers_fluency(fox, fox_samples):
    halting = np.insert(fox_samples, round(word(fox, "fox").start * SAMPLE_RATE), np.zeros(2 * SAMPLE_RATE))
    result = score_reading(wav_bytes(halting), FOX.text)
    assert result.fluency < fox.fluency - 3
    assert any(not pause.at_punctuation and pause.end - pause.start > 1.5 for pause in result.pauses)


@pytest.mark.parametrize(
    ("example", "text"),
    [(FOX, "My uncle bakes bread each Sunday and gives half of it to his neighbours."), (FOX, SPRING.text)],
)
def test_another_text_gets_no_score(example, text):
    with pytest.raises(WrongPassageError, match="not the passage"):
        score_reading(example.path, text)


def test_clipping_and_heavy_noise_ask_for_another_recording(fox_samples):
    with pytest.raises(AudioError, match=r"record again.*clipped"):
        score_reading(wav_bytes(np.clip(fox_samples * 60, -1, 1)), FOX.text)
    with pytest.raises(AudioError, match=r"record again.*noise"):
        noise = np.random.default_rng(0).normal(0, fox_samples.std(), len(fox_samples))
        score_reading(wav_bytes(fox_samples + noise), FOX.text)


def test_light_noise_is_scored(fox, fox_samples):
    noisy = add_noise(fox_samples, np.random.default_rng(0), snr_db=20)
    assert score_reading(wav_bytes(noisy), FOX.text).total == pytest.approx(fox.total, abs=6)


def test_the_papers_scorer_needs_no_encoder(monkeypatch):
    monkeypatch.setattr("intone.audio.encoder._load", lambda: pytest.fail("the encoder was loaded"))
    result = score_reading(FOX.path, FOX.text, scorer="deepspeech-lstm")
    assert 30 < result.total <= 100
    assert result.completeness > 60


def test_the_total_follows_the_papers_formula():
    assert total_score(80, 50, 0.4) == pytest.approx(100 * (-0.4 * 0.8**2 + 0.4 * 0.8 * 0.5 + 0.8))
    assert total_score(80, 50, 0) == 80
    with pytest.raises(InputError, match="between 0 and 1"):
        ReadingOptions(fluency_weight=float("nan"))


def test_overruling_moves_the_totals_and_keeps_the_machines_mark(fox):
    index = fox.words.index(word(fox, "fox"))
    changed = overrule(fox, {index: "omitted"})
    assert changed.words[index].machine_status == "correct"
    assert changed.total < fox.total
    assert changed.correct_per_minute < fox.correct_per_minute
    assert overrule(fox, {index: "correct"}) == fox


@pytest.mark.parametrize("hertz", [90, 220, 400])
def test_pitch_is_tracked_from_a_man_to_a_child(hertz):
    time = np.arange(SAMPLE_RATE // 2) / SAMPLE_RATE
    voice = sum(np.sin(2 * np.pi * hertz * harmonic * time) / harmonic for harmonic in range(1, 6))
    assert np.median(pitch_track(voice.astype(np.float32))) == pytest.approx(12 * np.log2(hertz), abs=0.4)


def test_the_command_prints_a_line_for_each_row_and_goes_on_past_bad_ones(tmp_path, capsys):
    manifest = tmp_path / "class.csv"
    rows = [f"missing.wav;{FOX.text}", f"{SPRING.path};{SPRING.text}", f"{FOX.path};"]
    manifest.write_text("\n".join(["Path;Text", *rows]), encoding="utf-16")
    assert main(["read", "--manifest", str(manifest), "--json"]) == 1
    missing, spring, textless = map(json.loads, capsys.readouterr().out.splitlines())
    assert (missing["path"], missing.keys(), textless.keys()) == ("missing.wav", *[{"path", "error"}] * 2)
    assert spring.keys() >= {"accuracy", "fluency", "total", "correct_per_minute", "words", "extras"}
