import io
import zipfile

from openpyxl import load_workbook

RATINGS = (
    "recording,expert,fluency,note\nr000,=Expert A,7,<b>secret-0</b>\nr000,专家乙,8,\nr001,=Expert A,3,\n"
)


def test_a_zip_with_its_manifest_is_added_and_each_bad_file_is_named(lead, tone):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr(
            "班级/清单.csv", "文件名,文章\n录音\\01.WAV,春眠不觉晓\n02,Two\n03.wav,Three\n".encode("gbk")
        )
        archive.writestr("班级/录音/01.wav", tone(1))
        archive.writestr("班级/录音/02.wav", b"not audio")
        archive.writestr("班级/录音/04.wav", tone(4))
    page = lead.post("/recordings", files={"files": ("class.zip", packed.getvalue())})
    for expected in (
        "added: 1",
        "02: The file is damaged",
        "Line 4: “03.wav”",
        "04.wav: the manifest does not",
    ):
        assert expected in page


def test_an_age_that_is_not_in_years_is_reported_and_keeps_nothing_out(lead, tone):
    manifest = "path,text,age\n0.wav,One,8岁\n1.wav,Two,twenties\n2.wav,Three,n/a\n".encode()
    files = [("files", (f"{n}.wav", tone(n))) for n in range(3)]
    page = lead.post("/recordings", files=[*files, ("manifest", ("list.csv", manifest))])
    assert "1, such as “twenties” on line 3" in page
    assert [row["age"] for row in lead.table("consensus")] == ["8.0", "", ""]


def test_an_import_with_bad_rows_names_each_and_stores_nothing(lead):
    lead.add(range(2))
    error = lead.import_(RATINGS + "r001,专家乙,12,\nr999,专家乙,5,\nsecret-0.wav,专家乙,2,\n").json()[
        "error"
    ]
    assert [line[:6] for line in error.splitlines()[1:]] == ["Line 5", "Line 6", "Line 7"]
    assert lead.table("ratings") == lead.table("experts") == []
    assert "Not started" in lead.page()


def test_importing_again_adds_nothing_and_never_overwrites(lead):
    lead.add(range(2))
    assert "imported: 3" in lead.import_(RATINGS).text
    assert "imported: 0" in lead.import_(RATINGS).text
    assert "already has another rating" in lead.import_(RATINGS.replace(",8,", ",9,")).json()["error"]
    assert "<b>secret" not in lead.client.get(f"{lead.home}/recordings").text


def test_ratings_given_on_paper_fill_an_experts_queue(lead, rate_all):
    lead.add(range(2))
    link, _ = lead.invite("Expert A", "Expert B")
    lead.post("/start")
    lead.import_("file,expert a\nSECRET-1.mp3,6\n")
    assert rate_all(link, lambda n: 5) == [0]


def test_audio_can_follow_its_ratings(lead):
    lead.import_(RATINGS)
    lead.add(range(2))
    assert [(row["recording"], row["text"]) for row in lead.table("consensus")] == [
        ("r000", "Passage 0"),
        ("r001", "Passage 1"),
    ]


def test_an_export_is_safe_in_excel_and_imports_to_the_same_study(lead, new_study):
    lead.import_("recording,round,=A,B\nx,1,2,9\nx,2,5,6\ny,1,4,cannot rate\nz,1,8,8\n")
    assert lead.table("ratings")[0]["expert"] == "'=A"
    copy = new_study(lead.client, "Copy")
    copy.import_(lead.client.get(f"{lead.home}/export?table=ratings").content.decode())
    for table in ("ratings", "consensus", "agreement"):
        assert copy.table(table) == lead.table(table) != []


def test_an_anonymous_export_names_nobody(lead):
    lead.add(range(2))
    lead.import_(RATINGS)
    reply = lead.client.get(f"{lead.home}/export?anonymous=true")
    book = load_workbook(io.BytesIO(reply.content))
    cells = str([list(sheet.values) for sheet in book]) + str(reply.headers)
    assert "Reader 1" in cells
    for name in ("r000", "secret", "Pupil", "Passage", "Expert A", "专家乙", "Autumn"):
        assert name not in cells
    (agreed,) = (row for row in lead.table("consensus", anonymous=True) if row["fluency"] == "7.5")
    ratings = [
        row["fluency"]
        for row in lead.table("ratings", anonymous=True)
        if row["recording"] == agreed["recording"]
    ]
    assert sorted(ratings) == ["7.0", "8.0"]
