import re

from sqlalchemy import func, select

from intone.db.panel import Item, Task
from intone.db.recordings import StoredRecording, StoredResult
from intone.registry.reading_results import ReadingOptions, ReadingResult


def outcomes(lead):
    return [(row["status"], row["round"], row["fluency"]) for row in lead.table("consensus")]


def test_a_study_needs_recordings_and_enough_experts_to_start(lead):
    assert "Add the recordings" in lead.client.post(f"{lead.home}/start").json()["error"]
    lead.add([0])
    lead.invite("Expert A")
    assert "you have invited 1" in lead.client.post(f"{lead.home}/start").json()["error"]


def test_closing_a_round_twice_closes_it_once(lead, tone, rate_all):
    lead.add([0])
    links = lead.invite("Expert A", "Expert B")
    lead.post("/start")
    rate_all(links[0], lambda n: 1), rate_all(links[1], lambda n: 9)
    lead.post("/rounds/1/close"), lead.post("/rounds/1/close")
    assert outcomes(lead) == [("waiting", "2", "")]
    assert (
        "first round is closed"
        in lead.client.post(
            f"{lead.home}/recordings", files={"files": ("late.wav", tone(5))}, data={"passage": "Late."}
        ).text
    )


def test_when_an_expert_drops_out_the_next_round_goes_to_another(lead, rate_all, visitor):
    lead.add(range(4))
    first, leaver = lead.invite("Expert A", "Expert B")
    lead.post("/start")
    rate_all(first, lambda n: 6)
    done = rate_all(leaver, lambda n: 7, most=1)
    lead.post(re.findall(r"(/experts/\w+/revoke)", lead.page())[1])
    assert visitor.get(f"{leaver}/queue").status_code == 403
    (stand_in,) = lead.invite("Expert C")
    lead.post("/rounds/1/close")
    assert sorted(done + rate_all(stand_in, lambda n: 8)) == [0, 1, 2, 3]
    rate_all(first, lambda n: 6)
    assert "Finished" in lead.post("/rounds/2/close")
    assert sorted(outcomes(lead)) == [("agreed", "1", "6.5")] + [("agreed", "2", "7.0")] * 3


def test_a_leavers_queue_can_be_handed_over_within_the_round(lead, rate_all):
    lead.add(range(6))
    leaver, *others = lead.invite("Expert A", "Expert B", "Expert C")
    lead.post("/start")
    rate_all(leaver, lambda n: 5, most=1)
    page = lead.post(re.findall(r"(/experts/\w+/revoke)", lead.page())[0])
    lead.post(re.findall(r"(/experts/\w+/hand-over)", page)[0])
    assert sum(len(rate_all(link, lambda n: 5)) for link in others) == 11
    assert outcomes(lead) == [("agreed", "1", "5.0")] * 6


def test_recordings_added_in_the_first_round_join_the_queues(lead, rate_all):
    lead.add([0])
    link, _ = lead.invite("Expert A", "Expert B")
    lead.post("/start")
    assert "already here: 1" in lead.add([0, 1])
    assert rate_all(link, lambda n: 5) == [0, 1]


def test_hidden_repeats_measure_consistency_and_count_nowhere_else(lead, rate_all):
    lead.configure(repeats=2)
    lead.add(range(8))
    steady, drifting = lead.invite("Expert A", "Expert B")
    lead.post("/start")
    heard = []
    assert len(rate_all(steady, lambda n: n)) == 10
    rate_all(drifting, lambda n: heard.append(n) or n + (3 if heard.count(n) == 2 else 0))
    assert [(row["repeats"], row["repeat_gap"]) for row in lead.table("experts")] == [
        ("2", "0.0"),
        ("2", "3.0"),
    ]
    assert lead.table("agreement")[0]["value"] == "1.0"


def test_deleting_a_recording_or_the_study_leaves_nothing_of_it(lead, rate_all, store, visitor):
    def counts():
        with store.reading() as db:
            return [
                db.scalar(select(func.count()).select_from(table)) for table in (StoredRecording, Item, Task)
            ]

    lead.add(range(3))
    link, _ = lead.invite("Expert A", "Expert B")
    lead.post("/start")
    rate_all(link, lambda n: 5)
    with store.transaction() as db:
        store.delete_recordings(db, [db.scalar(select(StoredRecording.id))])
    assert counts() == [2, 2, 4]
    lead.post("/delete")
    assert counts() == [0, 0, 0]
    assert visitor.get(link).status_code == 403


def test_a_reading_from_history_stays_when_history_is_cleared(lead, store, tone):
    marks = {"accuracy": 90, "fluency": 80, "total": 86, "correct_per_minute": 70, "completeness": 100}
    origin = {"scorer": "any", "weights_hash": "", "options": ReadingOptions(), "seconds": 1}
    result = ReadingResult(**marks, **origin, words=(), language="zh", passage="春眠不觉晓", before="")
    with store.transaction() as db:
        recording = store.add_recording(db, tone(0), "poem.wav")
        db.add(StoredResult.of(result, recording.id, "history"))
    offered = re.findall(r'name="results" value="(\w+)"', lead.page("/recordings"))
    assert 'name="results"' not in lead.post("/recordings/from-history", data={"results": offered})
    with store.transaction() as db:
        store.delete_recordings(db, [recording.id])
    details = {"purpose": "rated", "reference": "", "reader": "学生07", "age": "8"}
    lead.post(f"/recordings/{lead.item_ids()['poem.wav']}", data=details)
    (row,) = lead.table("consensus")
    assert (row["text"], row["reader"], row["age"]) == ("春眠不觉晓", "学生07", "8.0")
