import json

import pytest

from intone.cli import main
from intone.errors import InputError
from intone.files.spreadsheets import xlsx_bytes
from intone.panel.rating_table import read_ratings

LONG = "recording,expert,fluency\n007,Expert A,7.5\n007,Max,6\n008,expert a,3\n008,Max,NA\n"


def triples(content):
    return [(rating.recording, rating.expert, rating.fluency) for rating in read_ratings(content)]


@pytest.mark.parametrize(
    "content",
    [
        LONG.encode(),
        "录音;专家;评分\n007;Expert A;7,5\n007;Max;6\n008;Expert A;3\n008;Expert A;3\n".encode("gbk"),
        b"No.,Recording,Age,Expert A,Max,Mean\n1,007,8,7.5,6,6.75\n2,008,9,3,,3\n,Average,,5.25,6,\n",
        xlsx_bytes(
            {"Ratings": [["file", "Expert A", "Max", "Duration (s)"], ["007", 7.5, 6, 4], ["008", 3]]}
        ),
    ],
    ids=["long", "chinese", "wide", "xlsx"],
)
def test_every_layout_gives_the_same_ratings(content):
    assert triples(content) == [("007", "Expert A", 7.5), ("007", "Max", 6), ("008", "Expert A", 3)]


def test_each_bad_row_is_named():
    with pytest.raises(InputError) as caught:
        read_ratings((LONG + "009,Max,77\n010,,5\n011,Max,good\n007,Max,9\n").encode())
    lines = str(caught.value).splitlines()[1:]
    assert [line.split(":")[0] for line in lines] == ["Line 6", "Line 7", "Line 8", "Line 9"]
    assert "line 3" in lines[-1]


def test_a_table_that_does_not_say_who_rated_is_refused():
    with pytest.raises(InputError, match="one column for each expert"):
        read_ratings(b"recording,who,fluency\n1,1,5\n1,2,6\n")


def agreement_command(tmp_path, capsys, table, *options):
    (tmp_path / "ratings.csv").write_text(table)
    return main(["agreement", str(tmp_path / "ratings.csv"), *options]), capsys.readouterr().out


def test_the_command_prints_first_round_agreement_as_one_object(tmp_path, capsys):
    table = "recording,round,A,B,C,D\na,1,9,2,5,8\nb,1,6,1,3,2\nc,1,8,4,6,8\nd,1,7,1,2,6\ne,1,10,5,6,9\n"
    status, output = agreement_command(tmp_path, capsys, table + "f,1,6,2,4,7\nf,2,5,5,5,5\n", "--json")
    found = json.loads(output)
    assert (status, round(found["icc_single"], 2), round(found["icc_average"], 2)) == (0, 0.29, 0.62)
    assert found["alpha_interval"][0] < found["alpha"] < found["alpha_interval"][1]


def test_the_command_says_what_is_undefined_or_wrong(tmp_path, capsys):
    same = "recording,A,B\na,5,5\nb,5,5\n"
    assert agreement_command(tmp_path, capsys, same)[1].count("undefined") == 3
    assert json.loads(agreement_command(tmp_path, capsys, same, "--json")[1])["alpha"] is None
    status, output = agreement_command(tmp_path, capsys, same + "c,5,55\n", "--json")
    assert status == 1
    assert "Line 4" in json.loads(output)["error"]
