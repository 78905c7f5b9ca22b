from itertools import combinations

import pytest

from intone.text.phones import PHONES, SCHOOL_PHONES, school_phones, spell, split_syllable
from intone.text.similarity import similarity


@pytest.mark.parametrize(
    ("pinyin", "phones", "tone"),
    [
        ("zhuang4", "zh uang", 4),
        ("yǒu", "iou", 3),
        ("lu:4", "l v", 4),
        ("xuǎn", "x van", 3),
        ("dianr3", "d ian", 3),
        ("de", "d e", 5),
    ],
)
def test_syllables_split(pinyin, phones, tone):
    assert split_syllable(pinyin) == (tuple(phones.split()), tone)


def test_school_sounds_and_spelling():
    phones = ["x", "van", "iou", "l", "v", "g", "uei"]
    assert school_phones(phones) == ("x", "an", "y", "ou", "l", "v", "g", "ui")
    assert spell(phones, "zh") == "xuan you lü gui"


@pytest.mark.parametrize(
    ("phones", "language"), [*((PHONES[key], key) for key in PHONES), (SCHOOL_PHONES, "zh")]
)
def test_only_the_same_sound_is_wholly_alike(phones, language):
    assert all(similarity(phone, phone, language) == 1 for phone in phones)
    assert all(
        0 <= similarity(a, b, language) == similarity(b, a, language) < 1 for a, b in combinations(phones, 2)
    )


def test_common_confusions_are_near():
    assert similarity("sh", "s", "zh") > similarity("sh", "b", "zh")
    assert similarity("in", "ing", "zh") > similarity("in", "ao", "zh")
    assert similarity("TH", "S", "en") > similarity("TH", "G", "en")
