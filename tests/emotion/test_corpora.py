from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from intone.errors import InputError
from intone.training.emotion.corpora import Clip, read_corpus
from intone.training.emotion.splits import split_by_speaker


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()


def described(clips):
    return [(clip.corpus, clip.speaker, clip.label) for clip in clips]


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (
            ["AudioWAV/9001_AAA_ANG_XX.wav", "AudioWAV/9002_AAA_SAD_HI.wav", "AudioMP3/9001_AAA_ANG_XX.mp3"],
            [("CREMA-D", "9001", "angry"), ("CREMA-D", "9002", "sad")],
        ),
        (
            [
                "Actor_91/03-01-02-01-01-01-91.wav",
                "again/Actor_91/03-01-02-01-01-01-91.wav",
                "Actor_91/03-02-03-01-01-01-91.wav",
            ],
            [("RAVDESS", "91", "calm")],
        ),
        (["wav/91a01Wa.wav", "wav/92b10Tc.wav"], [("EmoDB", "91", "angry"), ("EmoDB", "92", "sad")]),
    ],
)
def test_corpora_are_read_as_distributed_without_copies_or_song(tmp_path, names, expected):
    touch(tmp_path, *names)
    assert described(read_corpus(tmp_path)) == expected


def test_iemocap_takes_the_speaker_from_the_turn_and_skips_turns_without_agreement(tmp_path):
    session = tmp_path / "IEMOCAP_full_release/Session1"
    turns = {"F000": "neu", "M000": "ang", "M001": "xxx", "F001": "exc"}
    touch(session, "dialog/EmoEvaluation/._Ses01F_impro99.txt")
    touch(session, *(f"sentences/wav/Ses01F_impro99/Ses01F_impro99_{turn}.wav" for turn in turns))
    (session / "dialog/EmoEvaluation/Ses01F_impro99.txt").write_text(
        "% made up\n\n"
        + "".join(
            f"[1.0 - 2.0]\tSes01F_impro99_{turn}\t{code}\t[2.5, 2.5, 2.5]\nC-E1:\tSadness;\t()\n\n"
            for turn, code in turns.items()
        )
    )
    assert described(read_corpus(tmp_path)) == [
        ("IEMOCAP", "Ses01F", "neutral"),
        ("IEMOCAP", "Ses01M", "angry"),
        ("IEMOCAP", "Ses01F", "excited"),
    ]
    assert len(read_corpus(tmp_path, ["angry", "neutral"])) == 2


def test_a_manifest_takes_any_labels_in_any_case(tmp_path):
    touch(tmp_path, "a.wav", "b.wav", "c.wav")
    (tmp_path / "m.csv").write_text(
        "文件;情绪;说话人\na.wav;Calm;01\nb.wav;calm ;01\nc.wav;紧张;1\n", "utf-8"
    )
    clips = read_corpus(tmp_path / "m.csv")
    assert [(clip.speaker, clip.label) for clip in clips] == [("01", "calm"), ("01", "calm"), ("1", "紧张")]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("gone.wav,sad,A,", "Line 2: there is no file"),
        ("a.wav,,A,", "“emotion” is empty"),
        ("a.wav,sad,A,tset", "not “tset”"),
        ("a.wav,sad,A,\na.wav,sad,B,", "Line 3: a.wav is already listed"),
        ("a.wav,sad,A,train\nb.wav,sad,A,test", "“A” is in two splits"),
    ],
)
def test_a_faulty_manifest_is_refused_with_its_cause(tmp_path, rows, cause):
    touch(tmp_path, "a.wav", "b.wav")
    (tmp_path / "manifest.csv").write_text(f"path,emotion,speaker,split\n{rows}\n")
    with pytest.raises(InputError, match=cause):
        split_by_speaker(read_corpus(tmp_path))


@given(st.lists(st.integers(0, 30), min_size=3).filter(lambda speakers: len(set(speakers)) >= 3))
def test_every_speaker_is_in_one_split_whatever_the_order(speakers):
    clips = [Clip(Path(f"{index}.wav"), "sad", str(speaker), "own") for index, speaker in enumerate(speakers)]
    split = split_by_speaker(clips)
    assert {clip.split for clip in split} == {"train", "validation", "test"}
    assert set(Counter(speaker for speaker, _ in {(c.speaker, c.split) for c in split}).values()) == {1}
    assert split_by_speaker(clips[::-1]) == split[::-1]


def test_a_given_test_split_is_kept_and_validation_comes_from_train():
    clips = [Clip(Path(), "sad", str(n), "own", "test" if n < 2 else "train") for n in range(8)]
    splits = [clip.split for clip in split_by_speaker(clips)]
    assert splits[:2] == ["test", "test"]
    assert Counter(splits[2:]) == {"train": 5, "validation": 1}
