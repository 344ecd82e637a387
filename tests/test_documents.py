"""Rows, folders and formats, through `eventx_spacy.read`."""

import csv
import gzip
import io
import json
import zipfile
from datetime import datetime

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from eventx_spacy import EventxError, read
from eventx_spacy.documents import decoding, json_rows
from eventx_spacy.text.dates import day_of

from .samples import DATA

FILES = DATA / "files"
HEADER = ["ID", "来源", "正文", "date"]
ROWS = [["007", "晚报", '"青川"收购白石，\n远航; 回购,股份。', "2024/5/9"], ["008", "", "起火", ""]]
EXPECTED = [
    {"id": "007", "date": "2024-05-09", "meta": {"来源": "晚报"}, "text": ROWS[0][2]},
    {"id": "008", "meta": {"来源": ""}, "text": "起火"},
]


@pytest.fixture
def saved(tmp_path):
    def save(name, content):
        (path := tmp_path / name).parent.mkdir(exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


def as_csv(rows, **options):
    csv.writer(file := io.StringIO(), **options).writerows(rows)
    return file.getvalue()


def outcome(path, **options):
    errors = []
    texts = [data["text"] for data in read(path, on_error=errors.append, **options)]
    return texts, "\n".join(map(str, errors))


@pytest.mark.parametrize(
    "name", ["news.tsv", "news.xlsx", "pretty.json", "content.jsonl", "scrapy.jl", "news.jsonl.gz"]
)
def test_sample_files(name):
    texts = [
        "5月8日，青川实业将其持有的1200万股质押给远航证券。",
        "昨天，一辆货车侧翻，造成两人受伤。消防员赶到现场，随即展开救援。",
        "华信科技以3亿元收购明达电子60%股权。",
    ]
    ids = [0, 1, 2] if name == "content.jsonl" else ["n0", "n1", "n2"]
    assert list(read(FILES / name)) == [
        {"id": i, "text": t} for i, t in zip(ids, texts, strict=True)
    ]


def test_a_sample_with_dates():
    assert list(read(FILES / "rows.csv")) == [
        {"id": "1", "date": "2023-05-08", "text": "青川实业发布年报"},
        {"id": "2", "date": "2024-01-03", "text": "华信科技收购明达电子"},
        {"id": "3", "date": "2024-06-09", "text": "远航集团减持500万股"},
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_table_as_people_save_it(encoding, separator, pack, saved):
    rows = [["五月的新闻"], [], [*HEADER, ""], ROWS[0], [""] * 4, ROWS[1]]
    path = saved("a.csv", pack(as_csv(rows, delimiter=separator).encode(encoding)))
    assert list(read(path)) == EXPECTED


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        ('id\ttext\n1\t"好"，他说\n2\t"没有结尾\n3\t丙\n', ['"好"，他说', '"没有结尾', "丙"]),
        ("text\n甲,乙\n", ["甲,乙"]),
        ("id,text\n1," + "长" * 200_000, ["长" * 200_000]),
    ],
    ids=["unquoted tabs", "one column", "long cell"],
)
def test_no_text_is_cut(content, texts, saved):
    assert outcome(saved("a.tsv", content)) == (texts, "")
    assert csv.field_size_limit() == 131_072


def test_a_bad_row_is_named_and_costs_only_itself(saved):
    texts, errors = outcome(path := saved("a.csv", 'id,text\n1,甲,乙\n2,"丙"丁\n3,戊\n4\n'))
    assert texts == ["戊"] and "a.csv:2: 3 cells" in errors and "a.csv:3: a quote" in errors
    assert "a.csv:5: this row ends" in errors
    with pytest.raises(EventxError, match="a.csv:2"):
        list(read(path))


def test_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    for row in (["五月的新闻"], [], HEADER, [7, "晚报", ROWS[0][2], datetime(2024, 5, 9)]):
        book.active.append(row)
    book.active["A4"].number_format = "000"
    book.create_sheet("说明").append(["备注"])
    more = book.create_sheet("更多")
    for row in (["id", "text"], [8.0, 2024]):
        more.append(row)
    book.save(tmp_path / "a.xlsx")
    with pytest.warns(UserWarning, match="说明"):
        assert list(read(tmp_path / "a.xlsx")) == [EXPECTED[0], {"id": 8, "text": "2024"}]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "编号,标题,摘要\n1,甲,乙\n2,丙,丁\n"),
        ("a.jsonl", '{"编号": 1, "标题": "甲", "摘要": "乙"}\n' * 300),
    ],
)
def test_one_message_lists_the_fields(name, content, saved):
    texts, errors = outcome(path := saved(name, content))
    assert not texts and errors.count("--text-field") == 1 and "编号, 标题, 摘要" in errors
    first = next(read(path, text_field="摘要", id_field="编号"))
    assert (str(first["id"]), first["meta"], first["text"]) == ("1", {"标题": "甲"}, "乙")
    assert "--date-field" in outcome(path, text_field="摘要", date_field="时间")[1]


@given(
    st.lists(st.text('甲"[]{},\n\\', max_size=9), min_size=1, max_size=5),
    st.sampled_from([None, 2]),
)
def test_json_arrays_across_blocks(texts, indent):
    written = json.dumps([{"text": text} for text in texts], indent=indent, ensure_ascii=False)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_rows, "_BLOCK", 7)
        assert [row.data["text"] for row in json_rows.json_rows(io.StringIO(written), "a")] == texts


def test_json_that_is_cut_short_gives_its_line(saved):
    texts, errors = outcome(saved("a.json", '[\n{"text": "甲"},\n{"text": "乙'))
    assert texts == ["甲"] and "a.json:3: not valid JSON" in errors


def test_nan_never_reaches_the_output(saved):
    (found,) = read(path := saved("a.jsonl", '{"id": NaN, "text": "甲", "n": [Infinity]}'))
    assert found == {"id": f"{path}:1", "meta": {"n": [None]}, "text": "甲"}


@pytest.mark.parametrize(
    "written",
    [
        "2024-05-09 08:00",
        "２０２４年５月９日",
        "2024.5.9",
        20240509,
        1715212800000,
        "Thu, 09 May 2024 08:00:00 GMT",
        "Wed, 08 May 2024 18:30:00 GMT",
        "2024-05-08T16:00:00.000Z",
        "2024-05-09T23:30:00-05:00",
    ],
)
def test_days(written):
    assert day_of(written) == "2024-05-09"


def test_a_day_that_reads_two_ways_is_not_guessed(saved):
    with pytest.warns(UserWarning, match="05/09/2024"):
        (found,) = read(saved("a.csv", "date,text\n05/09/2024,甲\n"))
    assert "date" not in found and found["meta"] == {"date": "05/09/2024"}


def test_a_column_named_for_publication_gives_the_date_and_stays(saved):
    (found,) = read(saved("a.csv", "发布时间,正文\n2024/5/9 10:30,甲\n"))
    assert (found["date"], found["meta"]) == ("2024-05-09", {"发布时间": "2024/5/9 10:30"})


@pytest.mark.parametrize(
    "content",
    ["内容,五月舆情\nid,text\n1,甲\n", "id,内容,\n,标题,正文\n1,乙,甲\n", "id,text,正文\n1,,甲\n"],
)
def test_the_text_is_found_beside_another_name_for_it(saved, content):
    assert [(data["id"], data["text"]) for data in read(saved("a.csv", content))] == [("1", "甲")]


def test_stray_quotes_lose_no_row_in_silence(saved):
    assert "Lines 2 to 4 are not read" in outcome(saved("a.csv", 'id,text\n1,"甲\n2,乙\n3,丙\n'))[1]
    path = saved("a.tsv", 'id\ttext\n1\t"甲\n2\t乙\n3\t27"\n')
    assert outcome(path) == (['"甲', "乙", '27"'], "")


def test_a_users_own_field_may_have_the_name_of_a_layer(saved):
    own = {"covers": ["a.jpg"], "entities": {"urls": []}, "events": ["发布会"]}
    (found,) = read(saved("a.jsonl", json.dumps({"id": 1, "text": "甲"} | own)))
    assert found == {"id": 1, "text": "甲", "meta": own}


def test_a_page_that_a_script_writes_is_named(saved):
    with pytest.warns(UserWarning, match=r"a\.html: no text"):
        assert outcome(saved("a.html", "<html><script>write()</script></html>")) == ([""], "")


def test_lines(saved):
    assert outcome(saved("a.txt", "甲\r\n\r\n乙"), lines=True) == (["甲", "乙"], "")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", (FILES / "a.rtf").read_bytes(), "RTF"),
        ("a.dat", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "PNG"),
        ("a.xls", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600), "XLS"),
        ("a.xml", b"<news>text</news>", "XML"),
        ("a.xlsx", (FILES / "news.xlsx").read_bytes()[:3000], "cut short"),
        ("a.jsonl.gz", (FILES / "news.jsonl.gz").read_bytes()[:99], "cut short"),
        ("a.txt", "青川收購白石，遠航回購股份。".encode("big5"), "big5"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_read_is_named(name, content, message, saved):
    texts, errors = outcome(saved(name, content))
    assert not texts and name in errors and message in errors


def test_text_may_begin_like_a_signature(saved):
    assert outcome(saved("a.txt", "BMW召回轿车。")) == (["BMW召回轿车。"], "")


def test_limits(saved, monkeypatch, tmp_path):
    monkeypatch.setattr(decoding, "MOST_ROW", 10_000)
    assert "times its size" in outcome(saved("a.jsonl.gz", gzip.compress(b"\n" * 10**8)))[1]
    assert "a.jsonl:1: longer" in outcome(saved("a.jsonl", json.dumps({"text": "a" * 20_000})))[1]
    assert "nested" in outcome(saved("b.jsonl", f'{{"text": "", "a": {"[" * 300}{"]" * 300}}}'))[1]
    monkeypatch.setattr("eventx_spacy.documents.limits.MOST_BYTES", 10**5)
    with zipfile.ZipFile(tmp_path / "a.xlsx", "w", zipfile.ZIP_DEFLATED) as book:
        book.writestr("xl/worksheets/sheet1.xml", " " * 10**6)
    assert "unpacks to more" in outcome(tmp_path / "a.xlsx")[1]


def test_a_folder_is_read_through_links_and_each_file_once(saved, tmp_path):
    saved("in/a.txt", "甲"), saved("in/b.rtf", "{\\rtf1}"), saved("far/c.csv", "text\n乙")
    (tmp_path / "in/far").symlink_to(tmp_path / "far")
    (tmp_path / "far/loop").symlink_to(tmp_path / "in")
    (tmp_path / "in/again.txt").symlink_to(tmp_path / "in/a.txt")
    (tmp_path / "in/lost.txt").symlink_to(tmp_path / "nowhere")
    with pytest.warns(UserWarning, match="1 RTF"):
        texts, errors = outcome(tmp_path / "in")
    assert texts == ["甲", "乙"] and "lost.txt" in errors
