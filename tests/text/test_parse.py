from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from intone.errors import PassageError
from intone.text.english_lexicon import known, listed
from intone.text.english_spelling import sounded_out
from intone.text.parse import parse_passage
from intone.text.passage import MAX_PRONUNCIATIONS, Pronunciation
from intone.text.phones import MANDARIN_FINALS, PHONES, split_syllable
from intone.training.reading.spelling import spelling_split


def word(text, written):
    return [word for word in parse_passage(text).words if word.text == written][-1]


def accepts(text, written, pinyin):
    syllables = [split_syllable(syllable) for syllable in pinyin.split()]
    return any(
        said.phones == sum((phones for phones, _ in syllables), ())
        and all(tone in tones for (_, tone), tones in zip(syllables, said.tones, strict=True))
        for said in word(text, written).pronunciations
    )


@pytest.mark.parametrize(
    "case",
    """风吹草低见牛羊 见 xian4|天似穹庐 似 si4|二月春风似剪刀 似 si4|千里江陵一日还 还 huan2|
    朝辞白帝 朝 zhao1|
    一行白鹭上青天 行 hang2|轻舟已过万重山 重 chong2|谁的尾巴长 长 chang2|高兴地说 地 de5|跑得快 得 de5|
    为有暗香来 为 wei4|草长莺飞 长 zhang3|少小离家 少 shao4|曲项向天歌 曲 qu1|你好 你 ni2|老虎 老 lao2|
    一天 一 yi4|不去 不 bu2|妈妈 妈 ma5|朋友 友 you5|朋友 友 you3|垃圾 垃 le4|看著我 著 zhe5|
    有16人 16 shi2 liu4|2024年 2024 er4 ling2 er4 si4|约3.5米 3.5 san1 dian2 wu3|有2个 2 liang3|
    第2名 2 er4|占50% 50% bai3 fen1 zhi1 wu3 shi2|吃了1/3 1/3 san1 fen1 zhi1 yi1|在8:30 8:30 ba1 dian3 ban4|
    走5km路 km gong1 li3|气温-5℃ -5℃ ling2 xia4 wu3 du4|有１６人 １６ shi2 liu4""".split("|"),  # noqa: SIM905
)
def test_right_mandarin_is_accepted(case):
    assert accepts(*case.split(maxsplit=2))


@pytest.mark.parametrize(
    "case", ["银行 行 xing2", "音乐 乐 le4", "他很大 大 dai4", "你来 你 ni2", "一行(háng) 行 xing2"]
)
def test_misreadings_are_not(case):
    assert not accepts(*case.split())


@pytest.mark.parametrize(
    "case",
    [
        "in 1905|1905|nineteen oh five",
        "16 cats|16|sixteen",
        "for $3.50|$3.50|three dollars and fifty cents",
        "at 7:30|7:30|half past seven",
        "the 21st day|21st|twenty first",
        "add 3/4 cup|3/4|three quarters",
        "by 10%|10%|ten percent",
        "ran 5 km|km|kilometers",
        "Dr. Lee|Dr|doctor",
        "I don’t|don’t|don't",
        "a 10-year-old|10-year-old|ten year old",
        "WE CALL IT|IT|it",
    ],
)
def test_right_english_is_accepted(case):
    text, written, spoken = case.split("|")
    sounds = sum((known(part)[0] for part in spoken.split()), ())
    assert sounds in [said.phones for said in word(text, written).pronunciations]


def test_traditional_reads_as_simplified():
    first, second = (parse_passage(text).words for text in ("我在銀行聽音樂", "我在银行听音乐"))
    assert [word.pronunciations for word in first] == [word.pronunciations for word in second]


def test_erhua_may_merge_but_a_son_may_not():
    assert () in [said.phones for said in word("雨点儿", "儿").pronunciations]
    assert ("d", "ia") in [said.phones for said in word("雨点儿", "点").pronunciations]
    assert [said.phones for said in word("我的儿子", "儿").pronunciations] == [("er",)]


@pytest.mark.parametrize("text", ["不行(háng)", "不行（hang2）", "不行(hang)", "不行(bù háng)"])
def test_a_pin_is_the_only_reading(text):
    assert {said.phones for said in word(text, "行").pronunciations} == {("h", "ang")}
    assert "".join(word.text + word.after for word in parse_passage(text).words) == "不行"


def test_an_ordinary_bracket_holds_an_unjudged_word():
    assert word("中国(China)很大", "China").pronunciations == ()
    assert word("咖啡馆(café)", "café").pronunciations == ()


@pytest.mark.parametrize(
    ("name", "sounds"),
    [("Frogmeadow", "F R AA G M EH D OW"), ("Snorlax", "S N AO R L AE K S"), ("FLIB", "F L IH B")],
)
def test_unknown_names_are_guessed_from_their_parts_or_letters(name, sounds):
    assert Pronunciation(tuple(sounds.split()), guessed=True) in word(f"at {name}", name).pronunciations


def test_words_that_the_guesser_never_saw_are_mostly_sounded_as_the_dictionary_has_them():
    unseen = spelling_split()[1]
    assert sum(sounded_out(each) in listed(each) for each in unseen) > 0.6 * len(unseen)


def test_titles_end_a_sentence_but_wrapped_lines_and_abbreviations_do_not():
    text = "The Fox\nOne cold morning in the middle of the winter, Mr. Brown met\nAnna. She waved"
    assert [w.text for w in parse_passage(text).words if w.boundary == "sentence"] == ["Fox", "Anna", "waved"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" …！", "no words"),
        ("Привет, мир", "script"),
        ("私は学生です", "script"),
        ("银行(hagn2)", "hagn2"),
        ("好" * 20_001, "limit"),
        ("a" * 200_001, "limit"),
    ],
    ids=range(6),
)
def test_refusals_name_the_cause(text, cause):
    with pytest.raises(PassageError, match=cause):
        parse_passage(text)


PIECES = [
    *"一不儿行著年好0125９.,:/-~%$¥°℃½'()\n #&=",
    "km",
    "th",
    "Mr",
    "IV",
    "cat",
    "(háng)",
    "2024",
    "May",
    "é",
]


@settings(max_examples=600)
@given(st.text() | st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_any_text_is_a_passage_or_a_clear_refusal(text):
    with suppress(PassageError):
        passage = parse_passage(text)
        for word in passage.words:
            assert len(word.pronunciations) <= MAX_PRONUNCIATIONS
            for said in word.pronunciations:
                assert set(said.phones) <= set(PHONES[passage.language])
                assert len(said.tones) == sum(phone in MANDARIN_FINALS for phone in said.phones)
