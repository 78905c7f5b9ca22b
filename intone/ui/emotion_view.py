"""What the macros in `emotion_view.html` draw."""

from statistics import fmean

from intone.analysis.emotion_voting import timeline as timeline
from intone.evaluation.emotion_report import NO_ANSWER
from intone.messages import Language, Message
from intone.registry.emotion_results import ChunkResult, EmotionResult

_KNOWN = {
    "angry": ("生气", "#c8452f"),
    "happy": ("高兴", "#c98a00"),
    "neutral": ("中性", "#6b7f86"),
    "sad": ("悲伤", "#3468b5"),
    "fear": ("害怕", "#7d54b0"),
    "disgust": ("厌恶", "#57812b"),
    NO_ANSWER: ("（无结果）", "#000"),
}
_OTHER_COLOURS = ("#0f6b66", "#b5488a", "#8a5a2b", "#2593b0", "#4a4f9e", "#8d8d20")
_ATTENTION_POINTS = 600
VOTES = {"soft": Message("Soft vote", "软投票"), "hard": Message("Hard vote", "硬投票")}


def label_name(label: str, language: Language) -> str:
    return _KNOWN[label][0] if language == "zh" and label in _KNOWN else label.capitalize()


def colours(result: EmotionResult) -> dict[str, str]:
    return {
        label: _KNOWN[label][1] if label in _KNOWN else _OTHER_COLOURS[index % len(_OTHER_COLOURS)]
        for index, label in enumerate(result.probabilities)
    }


def own_spans(result: EmotionResult) -> list[tuple[ChunkResult, float, float]]:
    """Each chunk with its left edge and width in per cent, where overlaps are parted at their middle."""
    spans, chunks = [], result.chunks
    for index, chunk in enumerate(chunks):
        start, end = chunk.start, chunk.end
        if index:
            start = max(start, (start + chunks[index - 1].end) / 2)
        if index + 1 < len(chunks):
            end = min(end, (end + chunks[index + 1].start) / 2)
        spans.append((chunk, 100 * start / result.seconds, 100 * (end - start) / result.seconds))
    return spans


def attention(result: EmotionResult) -> list[float]:
    """From 0 to 1 over equal slices of the recording, relative to the peak of each chunk."""
    totals, counts = [0.0] * _ATTENTION_POINTS, [0] * _ATTENTION_POINTS
    per_second = _ATTENTION_POINTS / result.seconds
    for chunk in result.chunks:
        if peak := max(chunk.attention, default=0):
            points = range(
                int(chunk.start * per_second), min(int(chunk.end * per_second) + 1, _ATTENTION_POINTS)
            )
            for step, point in enumerate(points):
                first, last = (edge * len(chunk.attention) // len(points) for edge in (step, step + 1))
                totals[point] += fmean(chunk.attention[first : max(last, first + 1)]) / peak
                counts[point] += 1
    return [total / (count or 1) for total, count in zip(totals, counts, strict=True)] if any(counts) else []


def outline(heights: list[float], *, mirrored: bool = False) -> str:
    """The points of a polygon, one unit wide for each height and 100 units tall at most."""
    steps = [(index + 0.5, round(100 * height)) for index, height in enumerate(heights)]
    back = [(x, -y) for x, y in reversed(steps)] if mirrored else [(len(heights), 0), (0, 0)]
    return " ".join(f"{x},{-y}" for x, y in steps + back)
