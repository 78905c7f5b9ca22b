import pytest
from fastapi.testclient import TestClient

from intone.errors import InputError
from intone.ui.server import create_app

PAGE = {"accept": "text/html"}


def client_of(store, cookies=None, **options):
    app = create_app(store, gradio=False, **options)
    return TestClient(
        app, "http://localhost", raise_server_exceptions=False, cookies=cookies, follow_redirects=False
    )


def test_the_start_up_link_signs_in_until_signing_out_even_across_a_restart(store):
    first = client_of(store)
    assert first.get("/sign-in?secret=wrong").status_code == 403
    assert "Sign in first" in first.get("/history", headers=PAGE).text
    first.get(f"/sign-in?secret={first.app.state.gate.secret}")
    second = client_of(store, dict(first.cookies))
    assert second.get("/history").status_code == 200
    second.post("/sign-out")
    assert first.get("/history").status_code == 403


def test_changing_the_chosen_secret_signs_everyone_out(store, monkeypatch):
    monkeypatch.setenv("INTONE_OWNER_SECRET", "一个足够长的 first secret")
    first = client_of(store)
    first.post("/sign-in", data={"secret": "一个足够长的 first secret"})
    assert client_of(store, dict(first.cookies)).get("/history").status_code == 200
    monkeypatch.setenv("INTONE_OWNER_SECRET", "the second secret")
    assert client_of(store, dict(first.cookies)).get("/history").status_code == 403
    monkeypatch.setenv("INTONE_OWNER_SECRET", "short")
    with pytest.raises(InputError, match="at least 12"):
        client_of(store)


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"origin": "http://localhost"}, 303),
        ({"sec-fetch-site": "same-origin"}, 303),
        ({"origin": "http://other.test"}, 403),
        ({"origin": "null"}, 403),
        ({"sec-fetch-site": "same-site"}, 403),
        ({"host": "other.test"}, 400),
    ],
)
def test_only_the_site_itself_may_post(owner, headers, status):
    assert owner.post("/history/delete", headers=headers, follow_redirects=False).status_code == status


def test_an_upload_past_the_limit_is_refused_whether_or_not_it_states_its_size(store):
    client = client_of(store, max_upload_bytes=1000)
    form = {"content-type": "application/x-www-form-urlencoded"}
    for content in (b"secret=" + b"x" * 2000, iter([b"secret=", b"x" * 2000])):
        response = client.post("/sign-in", content=content, headers=form)
        assert (response.status_code, "limit of 0.001 MB" in response.json()["error"]) == (413, True)


def test_a_fault_shows_a_sentence_and_no_traceback(store):
    client = client_of(store)
    client.app.get("/faulty")(lambda: {}["private detail"])
    response = client.get("/faulty", headers=PAGE)
    assert response.status_code == 500
    assert "Something went wrong" in response.text
    assert "private detail" not in response.text


def test_the_language_follows_the_browser_until_one_is_chosen(visitor):
    chinese = {"accept-language": "zh-CN,zh;q=0.9,en;q=0.8"}
    assert "<h1>登录" in visitor.get("/sign-in", headers=chinese).text
    visitor.cookies.set("intone_language", "en")
    assert "<h1>Sign in" in visitor.get("/sign-in", headers=chinese).text
