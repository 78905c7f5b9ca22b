import pytest


@pytest.fixture
def links(lead, tone):
    lead.add(range(3), audio=lambda n: tone(n, seconds=30))
    links = lead.invite("Expert A", "Expert B")
    lead.post("/start")
    return links


def answer(visitor, link, card, fluency, **more):
    return visitor.post(f"{link}/ratings/{card['id']}", json={"fluency": fluency, **more})


def test_a_rating_before_there_was_time_to_listen_is_refused(links, visitor):
    queue = visitor.get(f"{links[0]}/queue").json()
    assert "Listen" in answer(visitor, links[0], queue["current"], 5).json()["error"]
    assert "Listen" in answer(visitor, links[0], queue["next"], None).json()["error"]
    assert answer(visitor, links[0], queue["current"], None, note="No sound").json()["done"] == 1


def test_only_the_last_rating_can_be_corrected_and_a_retry_changes_nothing(lead, links, visitor, rate_all):
    link = links[0]
    queue = visitor.get(f"{link}/queue").json()
    first, second = queue["current"], queue["next"]
    rate_all(link, lambda n: 5, most=2)
    assert answer(visitor, link, first, 5).json()["done"] == 2
    assert answer(visitor, link, first, 6, correction=True).status_code == 400
    assert answer(visitor, link, second, 6).status_code == 400
    assert answer(visitor, link, second, 7, correction=True).json()["last"]["answer"]["fluency"] == 7
    lead.post("/rounds/1/close")
    assert "closed" in answer(visitor, link, second, 8, correction=True).json()["error"]
    assert sorted(row["fluency"] for row in lead.table("ratings")) == ["5.0", "7.0"]


@pytest.mark.usefixtures("rate_all")
@pytest.mark.parametrize("given", [{"fluency": 11}, {"fluency": "7"}, {}, {"fluency": 5, "accuracy": 5}])
def test_a_rating_off_the_scale_is_refused(links, visitor, given):
    card = visitor.get(f"{links[0]}/queue").json()["current"]
    assert visitor.post(f"{links[0]}/ratings/{card['id']}", json=given).status_code == 400


def test_an_expert_learns_nothing_of_readers_files_or_others_ratings(lead, links, visitor, rate_all):
    theirs = visitor.get(f"{links[1]}/queue").json()["current"]
    before = visitor.get(f"{links[0]}/queue")
    rate_all(links[1], lambda n: 3)
    assert visitor.get(f"{links[0]}/queue").json() == before.json()
    audio = visitor.get(f"{links[0]}/audio/{before.json()['current']['id']}")
    assert audio.headers["content-type"] == "audio/mpeg"
    for reply in (visitor.get(links[0]), before, audio):
        sent = reply.content + str(reply.headers).encode()
        for secret in ("secret-", "Pupil 0", "Expert B", *lead.item_ids().values()):
            assert secret.encode() not in sent
    assert visitor.get(f"{links[0]}/audio/{theirs['id']}").status_code == 404
    assert visitor.get(f"{links[0]}/audio/{lead.item_ids()['r000']}").status_code == 404
    assert answer(visitor, links[0], theirs, 9, correction=True).status_code == 404


def test_practice_comes_first_and_anchors_stand_by_and_neither_counts(lead, visitor, rate_all):
    lead.add(range(4))
    ids = lead.item_ids()
    lead.post(f"/recordings/{ids['r000']}", data={"purpose": "anchor", "reference": 9})
    lead.post(f"/recordings/{ids['r003']}", data={"purpose": "practice", "reference": 4})
    lead.post(f"/recordings/{ids['r001']}", data={"purpose": "rated", "reference": ""})
    link, _ = lead.invite("Expert A", "Expert B")
    lead.post("/start")
    assert "Fluency 9" in visitor.get(link).text
    assert visitor.get(f"{link}/audio/{ids['r000']}").status_code == 200
    assert visitor.get(f"{link}/queue").json()["current"]["reference"] is None
    assert rate_all(link, lambda n: 5, most=1) == [3]
    assert visitor.get(f"{link}/queue").json()["last"]["reference"] == 4
    rate_all(link, lambda n: 5)
    assert [row["recording"] for row in lead.table("ratings")] == ["r001", "r002"]
