import errno

from playwright.sync_api import expect

from intone.db.store import Store
from intone.ui.server import create_app


def test_the_owner_downloads_a_backup_and_restores_it(serving, open_page, tmp_path):
    with serving(create_app(Store.open(tmp_path / "home"), gradio=False)) as server:
        page = open_page(server, owner=True)
        page.request.post("/panel", form={"name": "Autumn"})
        page.goto("/storage")
        with page.expect_download() as download:
            page.click("text=Download a backup")
        download.value.save_as(file := tmp_path / "backup.zip")
        page.request.post("/panel", form={"name": "Spring"})
        for replace, notice in ((False, "data here already"), (True, "has been restored")):
            page.goto("/storage")
            page.set_input_files("[name=backup]", file)
            page.set_checked("[name=replace]", replace)
            page.click("main form button")
            expect(page.locator(".notice")).to_contain_text(notice)
        studies = page.request.get("/panel").text()
        assert "Autumn" in studies and "Spring" not in studies
    assert not list((tmp_path / "home").glob("tmp*"))


def test_a_disk_that_fills_during_an_upload_is_named(owner, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("tempfile.SpooledTemporaryFile.write", full)
    reply = owner.post("/storage", files={"backup": b"content"})
    assert (reply.status_code, "disk is full" in reply.json()["error"]) == (503, True)
