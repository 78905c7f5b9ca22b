"""Labelled recordings: from a manifest, or from a well-known corpus as its owners distribute it."""

import re
import unicodedata
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from intone.errors import InputError
from intone.files.tables import Row, read_table
from intone.files.text import read_text
from intone.registry.weights import fingerprint

_SPLITS = {
    **dict.fromkeys(("train", "training", "训练", "训练集"), "train"),
    **dict.fromkeys(("validation", "valid", "val", "dev", "验证", "验证集"), "validation"),
    **dict.fromkeys(("test", "testing", "测试", "测试集"), "test"),
    "": "",
}


@dataclass(frozen=True)
class Clip:
    path: Path
    label: str
    speaker: str
    corpus: str
    split: str = ""
    """train, validation or test, or empty where the corpus does not say."""
    assumed: bool = False
    """Whether it is plain reading that nobody rated, and that is only taken to be neutral."""

    def fingerprint(self) -> str:
        return fingerprint(self.path.read_bytes())

    def speaker_fingerprint(self) -> str:
        """Knows the speaker again in another copy of the corpus, whose bytes may differ."""
        return fingerprint(f"{self.corpus}/{self.speaker}".encode())


@dataclass(frozen=True)
class _Naming:
    """How a corpus writes the speaker and the emotion into a file's name."""

    pattern: str
    codes: str
    emotions: str

    def parse(self, path: Path) -> tuple[str, str] | None:
        emotions = dict(zip(self.codes.split(), self.emotions.split(), strict=True))
        match = re.fullmatch(self.pattern, path.stem)
        return (emotions[match["code"]], match["speaker"]) if match and match["code"] in emotions else None


_NAMINGS = {
    "CREMA-D": _Naming(
        r"(?P<speaker>\d{4})_[A-Z]{3}_(?P<code>[A-Z]{3})_[A-Z]{1,2}",
        "ANG DIS FEA HAP NEU SAD",
        "angry disgusted fearful happy neutral sad",
    ),
    "RAVDESS": _Naming(
        r"03-01-(?P<code>\d\d)(-\d\d){3}-(?P<speaker>\d\d)",
        "01 02 03 04 05 06 07 08",
        "neutral calm happy sad angry fearful disgusted surprised",
    ),
    "EmoDB": _Naming(
        r"(?P<speaker>\d\d)[ab]\d\d(?P<code>[A-Z])[a-z]",
        "W L E A F T N",
        "angry bored disgusted fearful happy sad neutral",
    ),
}
_IEMOCAP_EMOTIONS = {
    "ang": "angry",
    "dis": "disgusted",
    "exc": "excited",
    "fea": "fearful",
    "fru": "frustrated",
    "hap": "happy",
    "neu": "neutral",
    "sad": "sad",
    "sur": "surprised",
}
_IEMOCAP_TURN = re.compile(r"^\[.*?\]\s+((Ses\d\d)\w+_([FM])\d+)\s+(\w+)", re.MULTILINE)


def read_corpus(source: Path, labels: Collection[str] = ()) -> list[Clip]:
    """The clips of a manifest or a corpus's folder, only those with `labels` if any are given.

    Raises:
        InputError: it is neither, a row is incomplete, or no clip has one of `labels`.
    """
    if (source / "manifest.csv").is_file():
        source /= "manifest.csv"
    clips = (list(_iemocap(source)) or _named_files(source)) if source.is_dir() else _manifest(source)
    if not clips:
        raise InputError(
            f"{source} holds no manifest.csv, and is not IEMOCAP, CREMA-D, RAVDESS or EmoDB.",
            f"{source} 中没有 manifest.csv，也不是 IEMOCAP、CREMA-D、RAVDESS 或 EmoDB 语料库。",
        )
    wanted, found = set(map(_label, labels)), {clip.label for clip in clips}
    if missing := ", ".join(sorted(wanted - found)):
        offered = ", ".join(sorted(found))
        raise InputError(
            f"No recording is labelled {missing}. The labels are: {offered}.",
            f"没有标为 {missing} 的录音。现有类别：{offered}。",
        )
    return [clip for clip in clips if clip.label in (wanted or found)]


def _label(text: str) -> str:
    return unicodedata.normalize("NFKC", text).strip().lower()


def _manifest(path: Path) -> list[Clip]:
    rows = read_table(path, required=("path", "emotion", "speaker"), optional=("split",)).rows
    known = (name for name, naming in _NAMINGS.items() if all(naming.parse(row.path()) for row in rows))
    corpus = next(known, path.resolve().parent.name)
    clips: dict[Path, Clip] = {}
    for row in rows:
        clip = Clip(row.path(), _label(row.text("emotion")), row.text("speaker"), corpus, _split(row))
        if not clip.path.is_file():
            raise row.error(f"there is no file {clip.path}.", f"找不到文件 {clip.path}。")
        if clips.setdefault(clip.path, clip) != clip:
            raise row.error(
                f"{row['path']} is already listed with other values.",
                f"{row['path']} 已出现过，且内容不一致。",
            )
    return list(clips.values())


def _split(row: Row) -> str:
    if _label(row["split"]) not in _SPLITS:
        raise row.error(
            f"the split is train, validation or test, not “{row['split']}”.",
            f"split 只能是 train、validation 或 test，不能是“{row['split']}”。",
        )
    return _SPLITS[_label(row["split"])]


def _named_files(folder: Path) -> list[Clip]:
    # By name, because some downloads hold every file twice.
    paths = {path.name: path for path in sorted(folder.rglob("*.wav"))}.values()
    return [
        Clip(path, *parsed, corpus)
        for corpus, naming in _NAMINGS.items()
        for path in paths
        if (parsed := naming.parse(path))
    ]


def _iemocap(folder: Path) -> Iterator[Clip]:
    for ratings in sorted(folder.glob("**/dialog/EmoEvaluation/Ses*.txt")):
        turns = ratings.parents[2] / "sentences" / "wav" / ratings.stem
        for turn, session, sex, code in _IEMOCAP_TURN.findall(read_text(ratings)):
            if code in _IEMOCAP_EMOTIONS and (path := turns / f"{turn}.wav").is_file():
                yield Clip(path, _IEMOCAP_EMOTIONS[code], session + sex, "IEMOCAP")
