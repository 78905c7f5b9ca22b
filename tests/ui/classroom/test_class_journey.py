"""The teacher's and the pupil's jobs in Chromium, with the real scorer on real speech."""

import io
import re
import zipfile
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from openpyxl import load_workbook
from playwright.sync_api import expect

from intone.evaluation.splicing import splice, wav_bytes


@pytest.fixture(scope="module")
def speech(corpus_rows):
    rows = corpus_rows("common-voice-zh", speaker="cv_8c97d3aa6dc2")

    def read(*which):
        return splice([Path(rows[i]["path"]) for i in which], [rows[i]["text"] for i in which])

    whole, passage = read(0, 1, 2, 3)
    return SimpleNamespace(passage=passage, whole=whole, skipping=read(0, 2, 3)[0], other=read(4, 5, 6)[0])


def set_passage(page, roster, text):
    page.goto("/classes")
    page.evaluate("document.querySelector('details').open = true")
    page.get_by_label("班级名称").fill("三年级")
    page.fill("[name=roster]", roster)
    page.get_by_role("button", name="创建班级").click()
    page.fill("[name=text]", text)
    page.get_by_role("button", name="下一步").click()
    page.wait_for_url("**/assignments/*")


def record(page, seconds):
    page.get_by_role("button", name="开始录音").click()
    page.wait_for_function(f"document.querySelector('[data-clock]').textContent >= '00:{seconds:02}'")
    page.get_by_role("button", name="读完了").click()


def test_from_a_roster_and_a_zip_to_an_overruled_mark_and_the_export(live, open_page, speech, tmp_path):
    files = {
        "学生01.wav": speech.whole,
        "新录音 2.wav": speech.skipping,
        "03.wav": b"not sound" * 99,
        "学生04.wav": wav_bytes(np.zeros(48_000)),
        "学生05.wav": speech.other,
    }
    with zipfile.ZipFile(tmp_path / "录音.zip", "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    page = open_page(live, owner=True, locale="zh-CN")
    set_passage(page, "\n".join(f"0{number} 学生0{number}" for number in range(1, 7)), speech.passage)
    page.set_input_files("[data-drop] [type=file]", tmp_path / "录音.zip")
    expect(page.locator("#to-settle .reason")).to_contain_text(["损坏", "静音", "文章"])
    expect(page.locator("[data-pending]")).to_have_count(0)
    page.get_by_role("button", name="是 02 学生02").click()
    expect(page.locator("#missing")).to_have_text("学生06")
    expect(page.locator("#results tbody a")).to_have_text(["02 学生02", "01 学生01"])

    page.locator("#results tbody a").first.click()
    page.locator(".word.omitted").first.click()
    before = float(page.inner_text(".now b"))
    page.get_by_role("button", name="正确", exact=True).click()
    expect(page.locator(".findings")).to_contain_text("机器原判：漏读")
    after = float(page.inner_text(".now b"))
    page.locator(".trail a").last.click()
    with page.expect_download() as download:
        page.get_by_role("link", name="导出 Excel").click()
    rows = list(load_workbook(io.BytesIO(download.value.path().read_bytes())).active.values)
    assert len(rows) == 7 and rows[2][:2] == ("02", "学生02") and rows[2][4] == after > before

    page.get_by_text("送交专家评审").click()
    page.get_by_role("button", name="送交").click()
    page.wait_for_url("**/panel/*")


def test_recording_in_class_and_through_a_pupils_link(live, open_page, corpus_rows, microphone_file):
    row = corpus_rows("common-voice-zh", speaker="cv_8c97d3aa6dc2")[0]
    content, passage = splice([Path(row["path"])], [row["text"]])
    microphone_file.write_bytes(content)
    seconds = len(content) // 32_000 + 1
    page = open_page(live, owner=True, locale="zh-CN")
    set_passage(page, "学生01\n学生02", passage)
    page.get_by_role("link", name="当堂逐个录音").click()
    record(page, seconds)
    expect(page.get_by_role("status")).to_have_text("已保存：学生01。")
    expect(page.locator("option:checked")).to_have_text("学生02")
    page.get_by_role("link", name="查看成绩").click()
    results = page.url
    page.get_by_role("button", name="发链接").click()

    child = open_page(live, locale="zh-CN", width=390)
    child.goto(page.locator(".slip a").last.inner_text())
    record(child, seconds)
    expect(child.locator("#feedback")).to_contain_text(re.compile("你读对了 [1-9]"))
    page.goto(results)
    expect(page.locator("#results tbody tr")).to_have_count(2)


def test_a_dropped_folder_is_matched_by_its_files_and_inner_folders(live, open_page, examples, tmp_path):
    example, folder = examples["reading"], tmp_path / "三年级"
    (folder / "学生02").mkdir(parents=True)
    (folder / "学生02" / "朗读.mp3").write_bytes(example.path.read_bytes())
    (folder / "Thumbs.db").write_bytes(b"pictures")
    (loose := tmp_path / "学生01.wav").write_bytes(b"not sound")
    page = open_page(live, owner=True, locale="zh-CN")
    set_passage(page, "学生01\n学生02", example.text)
    page.wait_for_load_state()
    session = page.context.new_cdp_session(page)
    dragged = {"items": [], "files": [str(folder), str(loose)], "dragOperationsMask": 1}
    for step in ("dragEnter", "dragOver", "drop"):
        session.send("Input.dispatchDragEvent", {"type": step, "x": 20, "y": 200, "data": dragged})
    expect(page.locator("[data-drop] .notice")).to_have_text("已收到 2 份录音。")
    expect(page.locator("#results tbody a")).to_have_text(["学生02"])
    expect(page.locator("#to-settle .item")).to_contain_text(["学生01.wav"])


def test_correcting_pinyin_and_keeping_what_was_typed_after_an_error(live, open_page):
    page = open_page(live, owner=True, locale="zh-CN", width=390)
    set_passage(page, "学生01", "一行白鹭上青天")
    page.get_by_role("link", name="核对文章拼音").click()
    page.click("#word-1")
    page.get_by_label("或输入拼音").fill("hangg")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("不是")
    expect(page.get_by_label("或输入拼音")).to_have_value("hangg")
    page.locator("dialog").get_by_role("button", name="héng").click()
    expect(page.locator(".pinned rt")).to_have_text("héng")
