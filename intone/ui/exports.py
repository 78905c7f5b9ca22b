"""The files that a result can be downloaded as."""

import json
from collections.abc import Callable
from typing import Any, NamedTuple

from intone.analysis.emotion_export import as_audacity_labels, as_csv
from intone.db.recordings import as_plain
from intone.files.spreadsheets import csv_bytes
from intone.messages import Message
from intone.registry.reading_results import ReadingResult


class Export(NamedTuple):
    title: Message
    write: Callable[[Any], bytes]


def _as_json(result: Any) -> bytes:
    return json.dumps(as_plain(result), ensure_ascii=False).encode()


def _words_as_csv(result: ReadingResult) -> bytes:
    columns = ("text", "pinyin", "status", "score", "start", "end", "heard")
    return csv_bytes(columns, ([getattr(word, column) for column in columns] for word in result.words))


_JSON = Export(Message("JSON", "JSON"), _as_json)

EXPORTS = {
    "reading": {"csv": Export(Message("Words (CSV)", "逐字结果（CSV）"), _words_as_csv), "json": _JSON},
    "emotion": {
        "csv": Export(Message("Timeline (CSV)", "时间线（CSV）"), as_csv),
        "txt": Export(Message("Audacity labels", "Audacity 标签"), as_audacity_labels),
        "json": _JSON,
    },
}
"""By kind of result, and then by file extension."""
