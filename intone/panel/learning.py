"""Makes a new scorer from a study's consensus, if that beats the scorer that it starts from."""

import re
from collections import Counter
from dataclasses import asdict, dataclass
from itertools import count
from typing import cast

import numpy as np

from intone.db.panel import Study
from intone.db.store import Store, get_row
from intone.errors import InputError
from intone.evaluation.scores import score_errors
from intone.messages import Language, Message
from intone.panel.fitting import FOLDS, fit_correction
from intone.panel.report import POINTS_PER_RATING
from intone.panel.scoring import Coverage, Progress, coverage, score_study
from intone.panel.snapshot import ItemRow, Snapshot
from intone.plugins.panel_fluency import base_plugins, correction_inputs, save_scorer, weights_path
from intone.registry.contracts import ReadingPlugin
from intone.registry.discovery import installed_registry

MIN_RECORDINGS = 30
"""In each language that the new scorer is to take."""
MIN_READERS = 2 * FOLDS
PANEL_RMSE = "Panel fluency RMSE"
"""Among the figures of every scorer that is made here, and of no other."""


@dataclass(frozen=True)
class Learned:
    """RMSE is on the experts' scale, and `after` is cross-validated over readers."""

    base: str
    scorer: str | None
    """The new scorer's name. None if there was no gain, and so none was made."""
    recordings: int
    readers: int
    unnamed_readers: int
    before: float
    after: float

    def message(self) -> Message:
        en = (
            f"On {self.recordings} recordings by {self.readers} readers, fluency RMSE is {self.before:.2f} "
            f"for {self.base} and {self.after:.2f} after learning, cross-validated over readers. "
        )
        zh = (
            f"在 {self.readers} 位朗读者的 {self.recordings} 段录音上，{self.base} 的流利度 RMSE 为 "
            f"{self.before:.2f}，学习后为 {self.after:.2f}（按朗读者交叉验证）。"
        )
        if self.scorer:
            en, zh = f"{en}The new scorer is “{self.scorer}”.", f"{zh}新的评分器是“{self.scorer}”。"
        else:
            en, zh = (
                f"{en}That is no clear gain, so no scorer was made.",
                f"{zh}没有明显改进，因此未生成评分器。",
            )
        if self.unnamed_readers:
            en += f" {self.unnamed_readers} recordings name no reader, and each was taken for another person."
            zh += f"有 {self.unnamed_readers} 段录音未注明朗读者，已分别视为不同的人。"
        return Message(en, zh)


def learn(store: Store, study_id: str, base_name: str, name: str, progress: Progress) -> Learned:
    """Without a `name`, the scorer is called panel-1, panel-2 and so on.

    Raises:
        InputError: there are too few ratings, or a name cannot be used.
    """
    base, name = _base(base_name), _free_name(name)
    with store.reading() as db:
        snapshot = Snapshot.read(db, study_id)
        covered = coverage(db, study_id, snapshot.agreed, base)
    _enough([*covered.pending, *(item for item, _ in covered.scored)], covered)
    score_study(store, study_id, progress, [base])
    with store.reading() as db:
        covered = coverage(db, study_id, snapshot.agreed, base)
    items = _enough([item for item, _ in covered.scored], covered)
    scores = dict(covered.scored)
    inputs = [
        correction_inputs(scores[item].fluency or 0, scores[item].measures, item.language) for item in items
    ]
    ratings = np.array([snapshot.verdicts[item.id].fluency for item in items])
    readers = [item.speaker for item in items]
    fit = fit_correction(inputs, (ratings * POINTS_PER_RATING).tolist(), readers)
    before, after = (
        score_errors(np.array(fluency) / POINTS_PER_RATING, ratings)
        for fluency in ([row["fluency"] for row in inputs], fit.held_out)
    )
    assert before and after
    if fit.gains:
        save_scorer(
            name,
            base,
            fit.correction,
            languages=sorted({cast(Language, item.language) for item in items}),
            quality={PANEL_RMSE: round(after.rmse, 3), "Recordings rated": len(items)},
            trained_on=[item.fingerprint for item in items],
        )
        installed_registry().refresh()
    learned = Learned(
        base=base.name,
        scorer=name if fit.gains else None,
        recordings=len(items),
        readers=len(set(readers)),
        unnamed_readers=sum(not item.reader for item in items),
        before=before.rmse,
        after=after.rmse,
    )
    with store.transaction() as db:
        get_row(db, Study, study_id).learned = asdict(learned)
        if fit.gains:
            store.keep_model(db, weights_path(name))
    return learned


def _base(name: str) -> ReadingPlugin:
    if name not in (bases := base_plugins()):
        names = ", ".join(bases)
        raise InputError(f"Learning starts from one of: {names}.", f"只能在这些评分器的基础上学习：{names}。")
    return bases[name]


def _free_name(name: str) -> str:
    registry = installed_registry()
    registry.refresh()
    taken = registry.reading_plugins.keys() | registry.emotion_plugins.keys()
    name = name.strip().lower()
    if not name:
        return next(free for number in count(1) if not weights_path(free := f"panel-{number}").exists())
    if not re.fullmatch(r"\w[\w-]{0,39}", name):
        raise InputError(
            "A scorer's name has up to 40 letters, digits and hyphens.",
            "评分器的名称只能包含文字、数字和连字符，最多 40 个字符。",
        )
    if name in taken:
        raise InputError(f"There is already a model named “{name}”.", f"已有名为“{name}”的模型。")
    return name


def _enough(items: list[ItemRow], covered: Coverage) -> list[ItemRow]:
    """Those of `items` in a language with enough of them."""
    languages = Counter(item.language for item in items)
    kept = [item for item in items if languages[item.language] >= MIN_RECORDINGS]
    if len({item.speaker for item in kept}) >= MIN_READERS:
        return kept
    readers = len({item.speaker for item in items})
    en = (
        f"Too few ratings to learn from. It takes {MIN_RECORDINGS} agreed recordings in one language, by "
        f"{MIN_READERS} readers or more, and there are {len(items)} by {readers}."
    )
    zh = (
        f"评分太少，无法学习。至少需要 {MIN_READERS} 位朗读者的 {MIN_RECORDINGS} 段"
        f"同一语言且已达成一致的录音，目前只有 {readers} 位朗读者的 {len(items)} 段。"
    )
    if left_out := covered.learned_from + covered.refused + covered.unusable:
        en += f" Another {left_out} do not count: the scorer was trained on them, or cannot score them."
        zh += f"另有 {left_out} 段是评分器训练时用过的或无法评分的，不计在内。"
    raise InputError(en, zh)
