"""A stand-in for the scorer, for tests of what is done with marks. Its "recording" is a script of them."""

from intone.analysis.reading_totals import with_totals
from intone.errors import AudioError
from intone.registry.reading_results import ReadingOptions, ReadingResult, SoundMark, WordMark
from intone.text.parse import parse_passage

_MARKS = {"+": ("correct", 100), "x": ("mispronounced", 20), "-": ("omitted", 0), ".": ("not_reached", 0)}


def score_script(audio, text, *, scorer="scripted", options=None):
    """A +, x, - or . marks each word from the first, and the rest are right. A ? makes it doubtful."""
    script = audio.decode().split()[0]
    if script == "silence":
        raise AudioError("No speech found.", "未检测到语音。")
    passage = parse_passage(text)
    signs = script.strip("?").ljust(len(passage.words), "+")
    words = tuple(
        WordMark(
            text=word.text,
            status=_MARKS[sign][0],
            score=_MARKS[sign][1],
            start=index,
            end=index + 1,
            sounds=(SoundMark("sh", "s" if sign == "x" else "sh", 50),),
            pinyin=word.pinyin,
            after=word.after,
        )
        for index, (word, sign) in enumerate(zip(passage.words, signs, strict=False))
    )
    return with_totals(
        ReadingResult(
            accuracy=sum(word.score for word in words) / len(words),
            fluency=80,
            words=words,
            doubtful="?" in script,
            total=0,
            correct_per_minute=0,
            completeness=0,
            language=passage.language,
            passage=text,
            before=passage.before,
            seconds=len(words),
            scorer=scorer,
            weights_hash="",
            options=options or ReadingOptions(),
        )
    )
