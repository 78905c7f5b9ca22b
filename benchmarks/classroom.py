"""Times the class pages in Chromium, against a server in a process of its own.

python benchmarks/classroom.py journey   forty one-minute readings, roster to export (needs INTONE_CORPORA)
python benchmarks/classroom.py warming   a page, again and again, while the models load after a start
python benchmarks/classroom.py large     every page, with 1,000 pupils and 50,000 readings in the store
"""

import io
import os
import random
import shutil
import sys
import tempfile
import time
import zipfile
from collections import Counter
from contextlib import contextmanager
from dataclasses import asdict, replace
from datetime import date, timedelta
from pathlib import Path
from statistics import median

import numpy as np
import psutil
import soxr
from openpyxl import load_workbook
from playwright.sync_api import expect, sync_playwright
from serving import intone_serve
from sqlalchemy import insert

from intone.audio import SAMPLE_RATE
from intone.classroom.misses import misses_in
from intone.db.base import new_id
from intone.db.classroom import Assignment, Pupil, Reading, SavedPassage, SchoolClass
from intone.db.links import issue_link
from intone.db.recordings import StoredRecording, StoredResult
from intone.db.store import Store
from intone.evaluation.splicing import join_texts, spoken_part, wav_bytes
from intone.files.tables import read_table
from intone.registry.reading_results import ReadingOptions, ReadingResult, SoundMark, ToneMark, WordMark
from intone.text.parse import parse_passage

PUPILS = 40
WARMING_SECONDS = 15
POEM = "春眠不觉晓，处处闻啼鸟。夜来风雨声，花落知多少。\n"


@contextmanager
def signed_in_page(home):
    with intone_serve(home) as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(base_url=server.url, locale="zh-CN")
        page.set_default_timeout(120_000)
        expect.set_options(timeout=120_000)
        page.request.get(server.link, max_redirects=0, timeout=120_000)
        yield page
        used = sum(psutil.Process(server.pid).cpu_times()[:2])
        print(f"The server used {used:.0f} CPU-seconds, its start included")


def minute_of_sentences(rows):
    parts, sentences = [], []
    for row in rows:
        parts.append(spoken_part(row.path()))
        sentences.append(row["text"])
        if sum(map(len, parts)) >= 60 * SAMPLE_RATE:
            break
    return parts, join_texts(sentences)


def class_zip(path):
    """No two speakers in the corpus read one text, so one test speaker varies in pace, pitch and pauses."""
    manifest = Path(os.environ["INTONE_CORPORA"]) / "common-voice-zh" / "manifest.csv"
    rows = [r for r in read_table(manifest, required=["path", "text"]).rows if r["split"] == "test"]
    (reader, _), (other, _) = Counter(row["speaker"] for row in rows).most_common(2)
    parts, passage = minute_of_sentences(row for row in rows if row["speaker"] == reader)
    chance = random.Random(0)

    def reading(number):
        kept = [part for index, part in enumerate(parts) if number % 4 or index != number // 4]
        pauses = [np.zeros(int(chance.uniform(0, 0.6) * SAMPLE_RATE), np.float32) for _ in kept]
        samples = np.concatenate([piece for pair in zip(kept, pauses, strict=True) for piece in pair])
        return wav_bytes(soxr.resample(samples, SAMPLE_RATE * chance.uniform(0.95, 1.15), SAMPLE_RATE))

    bad = {
        7: chance.randbytes(500_000),
        19: wav_bytes(np.zeros(60 * SAMPLE_RATE, np.float32)),
        33: wav_bytes(np.concatenate(minute_of_sentences(row for row in rows if row["speaker"] == other)[0])),
    }
    with zipfile.ZipFile(path, "w") as archive:
        for number in range(1, PUPILS + 1):
            archive.writestr(f"三年级/学生{number:02}.wav", bad.get(number) or reading(number))
        seconds = sum(entry.file_size for entry in archive.infolist()) / 2 / SAMPLE_RATE
    print(f"{PUPILS} files, {seconds / 60:.1f} minutes of audio")
    return passage


def journey(folder):
    passage = class_zip(folder / "class.zip")
    with signed_in_page(folder / "home") as page:
        page.goto("/classes")
        page.fill("[name=name]", "三年级")
        page.fill("[name=roster]", "\n".join(f"{n:02} 学生{n:02}" for n in range(1, PUPILS + 1)))
        page.get_by_role("button", name="创建班级").click()
        page.fill("[name=text]", passage)
        page.get_by_role("button", name="下一步").click()
        page.wait_for_url("**/assignments/*")

        started, answers = time.perf_counter(), []
        page.set_input_files("[data-drop] [type=file]", folder / "class.zip")
        expect(page.locator("[data-drop] .notice")).to_contain_text(f"已收到 {PUPILS} 份")
        pending = True
        while pending:
            page.wait_for_timeout(500)
            asked = time.perf_counter()
            pending = "data-pending" in page.request.get(page.url).text()
            answers.append(time.perf_counter() - asked)
        print(f"From choosing the zip to the last score: {time.perf_counter() - started:.1f} s")
        print(f"The page meanwhile: median {median(answers):.2f} s, slowest {max(answers):.2f} s")

        expect(page.locator("#results tbody tr")).to_have_count(PUPILS - 3)
        print(*page.locator("#to-settle .grow").all_inner_texts(), sep="\n")
        page.locator("#results").get_by_role("link", name="学生04").click()
        page.locator(".word.omitted").first.click()
        before = page.inner_text(".now b")
        page.get_by_role("button", name="正确", exact=True).click()
        expect(page.locator(".word.overruled")).to_have_count(1)
        after = page.inner_text(".now b")
        page.locator(".trail a").last.click()
        with page.expect_download() as download:
            page.get_by_role("link", name="导出 Excel").click()
        rows = list(load_workbook(io.BytesIO(download.value.path().read_bytes())).active.values)
        assert len(rows) == PUPILS + 1 and rows[4][4] == float(after) > float(before)
        print(f"One mark overruled: total {before} to {after}, and so in the export")


def made_up_result(text, chance):
    words = tuple(
        WordMark(
            text=word.text,
            status="mispronounced" if chance.random() < 0.1 else "correct",
            score=80,
            start=index / 3,
            end=(index + 1) / 3,
            sounds=tuple(SoundMark(phone, "s", 80) for phone in word.pronunciations[0].phones),
            tones=(ToneMark((1,), 1, True, (0.5,) * 8),),
            pinyin=word.pinyin,
            after=word.after,
        )
        for index, word in enumerate(parse_passage(text).words)
    )
    figures = dict.fromkeys(("accuracy", "fluency", "total", "correct_per_minute", "completeness"), 80)
    about = {"language": "zh", "passage": text, "before": "", "seconds": 60, "scorer": "", "weights_hash": ""}
    return ReadingResult(words=words, options=ReadingOptions(), **figures, **about)


def fill_store(home, classes):
    """Made-up results and no audio. Those of the assignment that is opened are of 200 characters."""
    chance, store = random.Random(0), Store.open(home)
    whole = made_up_result(POEM * 10, chance)
    misses = misses_in(whole)
    contents = [
        StoredResult.of(r, "", "class").content for r in (replace(whole, words=whole.words[:2]), whole)
    ]
    marking = {"scorer": "whisper-ctc", "options": asdict(ReadingOptions())}
    stored = {"origin": "class", "kind": "reading", "model": "", "weights_hash": "", "doubtful": False}
    with store.transaction() as db:

        def add(table, rows):
            rows = [{"id": new_id(), **row} for row in rows]
            db.execute(insert(table), rows)
            return [row["id"] for row in rows]

        passages = add(
            SavedPassage, ({"title": f"课文 {n}", "text": POEM * 10, "language": "zh"} for n in range(50))
        )
        for class_id in add(SchoolClass, ({"name": f"班级 {n}"} for n in range(classes))):
            roster = ({"name": f"学生{n}", "number": str(n), "position": n} for n in range(1000 // classes))
            pupils = add(Pupil, ({"class_id": class_id, **pupil} for pupil in roster))
            for week, passage in enumerate(passages):
                when = {
                    "class_id": class_id,
                    "passage_id": passage,
                    "day": date(2026, 1, 5) + timedelta(7 * week),
                }
                (assignment,) = add(Assignment, [when | marking])
                recordings = add(
                    StoredRecording, ({"name": "a.wav", "fingerprint": new_id()} for _ in pupils)
                )
                result = {**stored, "options": {}, "content": contents[passage == passages[-1]]}
                add(StoredResult, ({"recording_id": recording, **result} for recording in recordings))
                figures = ("accuracy", "fluency", "total", "correct_per_minute", "completeness")
                readings = add(
                    Reading,
                    (
                        {"assignment_id": assignment, "pupil_id": pupil, "recording_id": recording}
                        | {"state": "scored", "misses": misses}
                        | dict.fromkeys(figures, chance.uniform(50, 100))
                        for pupil, recording in zip(pupils, recordings, strict=True)
                    ),
                )
        link = issue_link(db, "pupil", pupils[0])
    store.close()
    return {
        "Classes": "/classes",
        "A class": f"/classes/{class_id}",
        "An assignment": f"/classes/assignments/{assignment}",
        "Recording in turn": f"/classes/assignments/{assignment}/record",
        "Pages to print": f"/classes/assignments/{assignment}/print",
        "A reading": f"/classes/readings/{readings[0]}",
        "A pupil's trend": f"/classes/pupils/{pupils[0]}",
        "Saved passages": "/classes/passages",
        "A passage": f"/classes/passages/{passage}",
        "A pupil's link": f"/pupil/{link}",
        "A pupil's passage": f"/pupil/{link}/{assignment}",
    }


def seconds_to_load(page, path):
    page.goto("about:blank")
    started = time.perf_counter()
    assert page.goto(path).ok
    return time.perf_counter() - started


def warming(folder):
    with signed_in_page(folder) as page:
        until, seconds = time.perf_counter() + WARMING_SECONDS, []
        while time.perf_counter() < until:
            seconds.append(seconds_to_load(page, "/classes"))
            page.wait_for_timeout(300)
        print(f"{len(seconds)} loads: median {median(seconds):.2f} s, slowest {max(seconds):.2f} s")


def large(folder):
    for classes in (25, 1):
        paths = fill_store(folder / str(classes), classes)
        print(f"\n{classes} x {1000 // classes} pupils. Seconds until loaded: first visit, median of 5 more")
        with signed_in_page(folder / str(classes)) as page:
            page.wait_for_timeout(1000 * WARMING_SECONDS)
            for name, path in paths.items():
                seconds = [seconds_to_load(page, path) for _ in range(6)]
                print(f"| {name} | {seconds[0]:.2f} | {median(seconds[1:]):.2f} |")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (journey, warming, large)}
    run = parts.get(" ".join(sys.argv[1:])) or sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        run(Path(scratch))
