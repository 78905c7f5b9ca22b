"""The aligner, on frame probabilities made from a script of what was said."""

import random

import numpy as np
import pytest
import torch

from intone.plugins.reading.following import word_ways
from intone.plugins.reading.frames import FRAME_SECONDS, Frames
from intone.plugins.reading.hearing import Hearing
from intone.plugins.reading.matching import match_strength
from intone.plugins.reading.phrases import find_pauses, split_phrases
from intone.plugins.reading.trace import trace_reading
from intone.text.parse import parse_passage
from intone.text.phones import PHONES

STORY = "Green frogs jump over muddy stones, while seven children watch quietly from behind tall bushes."


def hearing_of(script):
    """A sure recogniser's hearing of English text. A number in the script is that many seconds of silence."""
    phones = ("", *PHONES["en"])
    outputs, speech = [0] * 5, [False] * 5
    for part in script:
        if isinstance(part, str):
            sounds = [sound for word in parse_passage(part).words for sound in word.pronunciations[0].phones]
            outputs += [output for sound in sounds for output in (phones.index(sound), 0)]
        else:
            outputs += [0] * round(part / FRAME_SECONDS)
        speech += [isinstance(part, str)] * (len(outputs) - len(speech))
    logits = 14 * torch.eye(len(phones))[outputs]
    speech = np.array(speech)
    frames = Frames(logits, np.arange(len(outputs)) * FRAME_SECONDS, np.where(speech, -25.0, -70.0), speech)
    return Hearing(frames, phones, logits.log_softmax(1).numpy(), np.full((len(outputs), 5), 0.2))


def follow(text, *script):
    passage, hearing = parse_passage(text), hearing_of(script)
    return trace_reading(hearing, passage, word_ways(passage, hearing))


def unread(trace):
    return [word.text for index, word in enumerate(trace.passage.words) if index not in trace.attempts]


def wrong(trace):
    return [trace.passage.words[i].text for i, each in trace.attempts.items() if (each.doubts > 3).any()]


def kinds(trace):
    return [aside.kind for aside in trace.asides]


def test_a_right_reading_has_no_faults():
    trace = follow(STORY, STORY)
    assert (unread(trace), wrong(trace), kinds(trace)) == ([], [], [])


def test_a_skipped_word_and_an_early_stop_are_unread():
    trace = follow(STORY, "Green frogs jump over stones while seven children watch")
    assert unread(trace) == ["muddy", "quietly", "from", "behind", "tall", "bushes"]


def test_another_word_in_a_words_place_is_misread_not_omitted():
    trace = follow(STORY, STORY.replace("children", "elephants"))
    assert (unread(trace), wrong(trace)) == ([], ["children"])


def test_one_wrong_sound_casts_doubt_on_that_sound_alone():
    trace = follow(STORY, STORY.replace("watch", "wash"))
    assert (trace.attempts[9].doubts > 3).tolist() == [False, False, True]


def test_a_phrase_read_twice_is_one_repeat_with_its_time():
    trace = follow(STORY, "Green frogs jump over", 0.4, "jump over", STORY.partition("over")[2])
    (repeat,) = trace.asides
    assert repeat.kind == "repeated"
    assert (
        trace.attempts[3].end
        < repeat.utterances[0].start
        < repeat.utterances[-1].end
        <= trace.attempts[4].start
    )


@pytest.mark.parametrize(("pause", "still_wrong"), [(0.5, []), (4, ["watch"])])
def test_a_correction_counts_only_within_three_seconds(pause, still_wrong):
    before, _, after = STORY.partition("watch")
    trace = follow(STORY, before + "wash", pause, "watch" + after)
    assert wrong(trace) == still_wrong
    assert kinds(trace) == (["repeated"] if still_wrong else ["self_corrected"])


def test_an_added_word_is_an_insertion():
    trace = follow(STORY, STORY.replace("muddy", "muddy black"))
    assert (kinds(trace), wrong(trace)) == (["inserted"], [])


def test_talk_before_and_after_costs_no_fluency():
    trace = follow(STORY, "Shall I begin now", 2, STORY, 2, "Is that enough")
    assert (unread(trace), wrong(trace), kinds(trace)) == ([], [], ["inserted", "inserted"])
    assert sum(split_phrases(trace)[0].breaks) == 0


def test_only_a_pause_away_from_punctuation_is_lost_time():
    first, _, rest = STORY.partition(",")
    at_comma = follow(STORY, first, 1, rest)
    elsewhere = follow(STORY, "Green frogs", 1, STORY.partition("frogs")[2])
    assert [pause.at_punctuation for trace in (at_comma, elsewhere) for pause in find_pauses(trace)] == [
        True,
        False,
    ]
    assert sum(split_phrases(at_comma)[0].breaks) == 0
    assert sum(split_phrases(elsewhere)[0].breaks) > 0.7


@pytest.mark.parametrize(
    ("said", "judged"),
    [("Snorlax", True), ("snore lacks", True), ("snow locks", False), ("Alexander", False)],
)
def test_a_guessed_name_is_judged_only_if_it_was_said_as_guessed(said, judged):
    trace = follow("Then Snorlax jumped over stones.", f"Then {said} jumped over stones")
    assert (unread(trace), wrong(trace), kinds(trace)) == ([], [], [])
    assert bool(trace.attempts[1].outputs) == judged


@pytest.mark.parametrize(
    ("written", "said", "right"),
    [("metal", "medal", True), ("lastly", "lass lee", True), ("ten", "den", False)],
)
def test_casual_speech_is_no_misreading(written, said, right):
    trace = follow(f"Green {written} frogs jump", f"Green {said} frogs jump")
    assert wrong(trace) == ([] if right else [written])


def test_a_garbled_end_of_a_sentence_is_misread_though_the_reader_then_stops():
    trace = follow(f"{STORY} {STORY}", STORY.replace("tall bushes", "my cup"))
    assert wrong(trace) == ["tall", "bushes"]
    assert max(trace.attempts) == len(STORY.split()) - 1


def test_a_word_from_far_back_is_no_repeat():
    trace = follow(STORY, STORY.replace("tall", "green"))
    assert (wrong(trace), kinds(trace)) == (["tall"], [])


@pytest.mark.parametrize("seed", range(4))
def test_skipped_lines_are_found_in_a_passage_far_longer_than_the_search_band(seed):
    shuffler = random.Random(seed)
    words = STORY.replace(",", "").replace(".", "").split()
    lines = [" ".join(shuffler.sample(words, 10)) + "." for _ in range(120)]
    skipped = set(shuffler.sample(range(1, 119), 5))
    trace = follow("\n".join(lines), *(line for number, line in enumerate(lines) if number not in skipped))
    missing = {index for index in range(1200) if index not in trace.attempts}
    assert len(missing) == 50
    assert len(missing & {10 * line + word for line in skipped for word in range(10)}) >= 45
    assert not trace.asides


def test_only_the_right_text_matches():
    hearing = hearing_of([STORY])
    other = "My uncle bakes bread each Sunday and gives half of it to his neighbours."
    assert match_strength(hearing, word_ways(parse_passage(STORY), hearing)) > 0.7
    assert match_strength(hearing, word_ways(parse_passage(other), hearing)) < 0.1
