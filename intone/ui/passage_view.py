"""A reading's marks as HTML. Templates use it through the macros in `reading_view.html`."""

from collections import defaultdict
from html import escape

from markupsafe import Markup

from intone.messages import Language, Message
from intone.panel.learning import PANEL_RMSE
from intone.registry.discovery import installed_registry
from intone.registry.reading_results import Extra, Pause, ReadingResult, SoundMark, ToneMark, WordMark
from intone.registry.sound_names import written

STATUSES = {
    "correct": Message("Correct", "正确"),
    "mispronounced": Message("Mispronounced", "读错"),
    "omitted": Message("Omitted", "漏读"),
    "not_reached": Message("Not reached", "未读到"),
    "unjudged": Message("Not judged", "无法判断"),
}
EXTRAS = {
    "repeated": ("↺", Message("Repeated", "重复")),
    "inserted": ("+", Message("Inserted", "添读")),
    "self_corrected": ("✓", Message("Self-corrected", "自我纠正")),
}
PAUSE = ("‖", Message("Pause", "停顿"))
RULES = {
    "cbm": Message("US curriculum-based measurement", "美国课程本位测量"),
    "putonghua": Message("Putonghua test", "普通话水平测试"),
}
STRICTNESS = {
    "lenient": Message("Lenient", "宽松"),
    "normal": Message("Normal", "适中"),
    "strict": Message("Strict", "严格"),
}


def marked_words(result: ReadingResult, language: Language) -> Markup:
    """One element for each word, extra and pause. A script shows the chosen one's details."""
    asides: defaultdict[int, list[tuple[float, str]]] = defaultdict(list)
    for extra in result.extras:
        asides[extra.before_word].append((extra.start, _extra(extra, language)))
    for pause in result.pauses:
        if not pause.at_punctuation:
            asides[pause.before_word].append((pause.start, _pause(pause, language)))
    parts = [escape(result.before)]
    for index in range(len(result.words) + 1):
        parts += [html for _, html in sorted(asides.get(index, ()))]
        if index < len(result.words):
            parts.append(_word(index, result.words[index], language))
    return Markup("".join(parts))


def checked_by_panel(scorer: str) -> bool:
    """A scorer that learned its fluency from a panel takes only the languages that the panel rated."""
    plugin = installed_registry().reading_plugins.get(scorer)
    return plugin is not None and PANEL_RMSE in plugin.quality


def describe_word(word: WordMark, language: Language) -> list[str]:
    """What was heard, one finding to a line."""
    findings = []
    if word.status == "mispronounced":
        findings += [_describe_sound(sound) for sound in word.sounds if sound.heard != sound.expected]
    findings += map(_describe_tone, word.tones)
    if expected := written(" ".join(sound.expected for sound in word.sounds)):
        findings.append(Message(f"Expected: {expected}", f"应读：{expected}"))
    if word.heard:
        findings.append(_heard(word.heard))
    if word.machine_status:
        status = STATUSES[word.machine_status]
        findings.append(Message(f"The scorer's mark: {status.en.lower()}", f"机器原判：{status.zh}"))
    return [finding(language) for finding in findings]


def _word(index: int, word: WordMark, language: Language) -> str:
    classes: list[str] = [word.status]
    if not all(tone.correct for tone in word.tones):
        classes.append("wrong-tone")
    if word.machine_status:
        classes.append("overruled")
    heading = STATUSES[word.status](language) + ("" if word.score is None else f" · {word.score:.0f}")
    text = escape(word.text)
    pitch = " ".join(f"{semitones:.1f}" for tone in word.tones for semitones in tone.contour)
    mark = _mark(
        f"word {' '.join(classes)}",
        f"<ruby>{text}<rt>{escape(word.pinyin)}</rt></ruby>" if word.pinyin else text,
        [heading, *describe_word(word, language)],
        index=index,
        start=word.start,
        end=word.end,
        pitch=pitch or None,
    )
    return mark + escape(word.after)


def _extra(extra: Extra, language: Language) -> str:
    symbol, name = EXTRAS[extra.kind]
    lines = [name(language), *([_heard(extra.heard)(language)] if extra.heard else [])]
    return _mark(f"aside {extra.kind}", symbol, lines, start=extra.start, end=extra.end)


def _pause(pause: Pause, language: Language) -> str:
    symbol, name = PAUSE
    heading = f"{name(language)} · {pause.end - pause.start:.1f} {Message('s', '秒')(language)}"
    return _mark("aside pause", symbol, [heading], start=pause.start, end=pause.end)


def _mark(classes: str, content: str, lines: list[str], **data: float | str | None) -> str:
    attributes = "".join(f' data-{name}="{value}"' for name, value in data.items() if value is not None)
    title = escape("\n".join(lines))
    return f'<span class="mark {classes}" role="button" title="{title}"{attributes}>{content}</span>'


def _heard(sounds: str) -> Message:
    return Message(f"Heard: {written(sounds)}", f"听到：{written(sounds)}")


def _describe_sound(sound: SoundMark) -> Message:
    expected, heard = written(sound.expected), written(sound.heard)
    if heard:
        return Message(f"{expected} heard as {heard}", f"{expected} 读成了 {heard}")
    return Message(f"{expected} was dropped", f"漏了 {expected}")


def _describe_tone(tone: ToneMark) -> Message:
    heard = tone_name(tone.heard)
    if tone.correct:
        return Message(f"Tone accepted (heard {heard.en})", f"声调可接受（听到{heard.zh}）")
    expected = [tone_name(number) for number in tone.expected]
    return Message(
        f"{' or '.join(name.en for name in expected)} heard as {heard.en}",
        f"{'或'.join(name.zh for name in expected)}读成了{heard.zh}",
    )


def tone_name(number: int) -> Message:
    if 1 <= number <= 4:
        return Message(f"tone {number}", f"{'一二三四'[number - 1]}声")
    return Message("neutral tone", "轻声")
