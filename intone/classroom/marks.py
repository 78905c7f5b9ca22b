"""A reading's marks: the scorer's, which are never changed, and the teacher's over them."""

from difflib import SequenceMatcher

from sqlalchemy import select
from sqlalchemy.orm import Session, undefer

from intone.analysis.reading_totals import overrule
from intone.classroom.misses import misses_in
from intone.db.classroom import Reading
from intone.db.recordings import StoredResult
from intone.errors import InputError
from intone.registry.reading_results import ReadingResult, WordStatus


def marked_result(db: Session, reading: Reading) -> ReadingResult | None:
    """The result with the teacher's marks, or None if the reading has not been scored."""
    stored = _stored(db, reading)
    return _with_overrules(stored.result(), reading) if stored else None


def set_mark(db: Session, reading: Reading, word: int, status: WordStatus | None) -> None:
    """Overrule a word's mark or, with no status, give it back to the scorer."""
    stored = _stored(db, reading)
    machine = stored.result() if stored else None
    if machine is None or not 0 <= word < len(machine.words):
        raise InputError("This reading has no such word. Reload the page.", "找不到这个字词，请刷新页面。")
    overrules = {index: kept for index, kept in reading.overrules.items() if index != str(word)}
    if status not in {None, machine.words[word].status}:
        overrules[str(word)] = status
    reading.overrules = overrules
    _summarise(reading, machine)


def keep_result(db: Session, reading: Reading, machine: ReadingResult) -> None:
    """Store a new result. The teacher's marks stay with their words, even if the passage was corrected."""
    if earlier := _stored(db, reading):
        if reading.overrules:
            moved = _moved_words(earlier.result(), machine)
            reading.overrules = {moved[i]: status for i, status in reading.overrules.items() if i in moved}
        db.delete(earlier)
    db.add(StoredResult.of(machine, reading.recording_id, "class"))
    reading.recording.seconds = machine.seconds
    _summarise(reading, machine)


def _moved_words(old: ReadingResult, new: ReadingResult) -> dict[str, str]:
    texts = [[word.text for word in result.words] for result in (old, new)]
    blocks = SequenceMatcher(None, texts[0], texts[1], autojunk=False).get_matching_blocks()
    return {str(block.a + step): str(block.b + step) for block in blocks for step in range(block.size)}


def _stored(db: Session, reading: Reading) -> StoredResult | None:
    query = select(StoredResult).where(StoredResult.recording_id == reading.recording_id)
    # Picked here, or SQLite may go by the index on origin and read every class's results.
    rows = db.scalars(query.options(undefer(StoredResult.content)))
    return next((row for row in rows if row.origin == "class"), None)


def _with_overrules(machine: ReadingResult, reading: Reading) -> ReadingResult:
    statuses = {int(index): status for index, status in reading.overrules.items()}
    return overrule(machine, statuses) if statuses else machine


def _summarise(reading: Reading, machine: ReadingResult) -> None:
    result = _with_overrules(machine, reading)
    reading.accuracy, reading.fluency, reading.total = result.accuracy, result.fluency, result.total
    reading.correct_per_minute, reading.completeness = result.correct_per_minute, result.completeness
    reading.doubtful, reading.misses = result.doubtful, misses_in(result)
