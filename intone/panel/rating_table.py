"""Reads a table of ratings: one row for each rating, or one column for each expert."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from intone.errors import InputError
from intone.files.names import name_key
from intone.files.tables import Row, read_table
from intone.files.text import FileSource
from intone.messages import Message

TOP_RATING = 10
LAST_ROUND = 3
MAX_EXPERTS = 500
CANNOT_RATE = Message("cannot rate", "无法评分")

_LONG = ("expert", "fluency", "score", "accuracy", "round", "note")
# A sheet with a column for each expert often has these too, and they must not be taken for experts.
_NOT_EXPERTS = (
    *("path", "number", "name", "speaker", "age", "gender", "grade", "group", "text", "language", "split"),
    *("mean", "median", "total", "sd", "spread", "duration", "date"),
)
_NOT_GIVEN = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-", "–", "—", ".", "/", "无", "缺"}
_MAX_FAULTS = 500


@dataclass(frozen=True)
class TableRating:
    row: Row = field(compare=False)
    recording: str
    expert: str
    round: int
    fluency: float | None
    """None for "cannot rate"."""
    accuracy: float | None
    note: str = field(compare=False)


def read_ratings(source: FileSource) -> list[TableRating]:
    """Raises InputError, naming each bad row."""
    ratings, faults = read_ratings_and_faults(source)
    refuse_if_any(faults)
    return ratings


def read_ratings_and_faults(source: FileSource) -> tuple[list[TableRating], list[InputError]]:
    table = read_table(source, required=["recording"], optional=[*_LONG, *_NOT_EXPERTS])
    columns = _rating_columns(table.columns)
    ratings: dict[tuple[str, str, int], TableRating] = {}
    spellings: dict[str, str] = {}
    faults = []
    for row in table.rows:
        for column in columns:
            if not is_given(row[column]):
                continue
            try:
                expert = row.text("expert") if "expert" in table.columns else column
                rating = _rating(row, column, spellings.setdefault(name_key(expert), expert))
                first = ratings.setdefault((rating.recording, rating.expert, rating.round), rating)
                if first != rating:
                    raise row.error(
                        f"“{expert}” gave “{rating.recording}” another rating on line {first.row.line}.",
                        f"“{expert}”已在第 {first.row.line} 行给“{rating.recording}”打过不同的分数。",
                    )
            except InputError as fault:
                faults.append(fault)
    if len(spellings) > MAX_EXPERTS:
        raise InputError(
            f"The table names more than the limit of {MAX_EXPERTS} experts.",
            f"表格中的专家超过 {MAX_EXPERTS} 位的上限。",
        )
    if not ratings and not faults:
        raise InputError("The table holds no ratings.", "表格中没有评分。")
    return list(ratings.values()), faults


def refuse_if_any(faults: Sequence[InputError]) -> None:
    if not faults:
        return
    lines = list(dict.fromkeys(fault.message for fault in faults))
    if (more := len(lines) - _MAX_FAULTS) > 0:
        lines[_MAX_FAULTS:] = [Message(f"There are {more:,} more.", f"另有 {more:,} 处。")]
    lines.insert(0, Message("Nothing was taken from the table. Correct:", "未采用表格中的任何内容，请更正："))
    raise InputError("\n".join(line.en for line in lines), "\n".join(line.zh for line in lines))


def is_given(cell: str) -> bool:
    return name_key(cell) not in _NOT_GIVEN


def _rating_columns(columns: Sequence[str]) -> list[str]:
    found = [column for column in ("fluency", "score") if column in columns][:1]
    if "expert" not in columns:
        # Alone, Min or Max is somebody's name.
        extremes = [column for column in columns if name_key(column) in ("min", "max")]
        others = {"recording", *_LONG, *_NOT_EXPERTS, *(extremes if len(extremes) == 2 else ())}
        found = [] if found else [column for column in columns if column not in others]
    if not found:
        raise InputError(
            "The table needs the columns “recording”, “expert” and “fluency”, "
            "or “recording” and one column for each expert.",
            "表格需要“录音”“专家”“流利度”三列，或者“录音”一列再加上每位专家各一列。",
        )
    return found


def _rating(row: Row, column: str, expert: str) -> TableRating:
    recording = row.text("recording")
    round_ = row.number("round") if row["round"] else 1
    if round_ not in range(1, LAST_ROUND + 1):
        raise row.error(f"the round must be from 1 to {LAST_ROUND}.", f"轮次必须是 1 到 {LAST_ROUND}。")
    fluency = accuracy = None
    if name_key(row[column]) not in (CANNOT_RATE.en, CANNOT_RATE.zh):
        fluency = _on_the_scale(row, column)
        if "expert" in row.cells and is_given(row["accuracy"]):
            accuracy = _on_the_scale(row, "accuracy")
    return TableRating(row, recording, expert, int(round_), fluency, accuracy, row["note"])


def _on_the_scale(row: Row, column: str) -> float:
    if not 0 <= (rating := row.number(column)) <= TOP_RATING:
        raise row.error(
            f"{row[column]} under “{column}” is not from 0 to {TOP_RATING}.",
            f"“{column}”一栏的 {row[column]} 不在 0 到 {TOP_RATING} 之间。",
        )
    return rating
