from datetime import datetime

import openpyxl
import pytest

from eventx_spacy import EventxError, corpora

from .samples import DATA

SHEET = DATA / "sheet.csv"


def read(path):
    return [data for _, data in corpora.read("sheet", corpora.Source(path))]


def brief(data):
    return [
        (e["trigger"]["start"], e.get("status"), [(a["role"], a["text"]) for a in e["arguments"]])
        for e in data["events"]
    ]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "gb18030"])
def test_rows_become_documents(encoding, tmp_path):
    saved = SHEET.read_text("utf-8").replace("\n", "\r\n\r\n").encode(encoding)
    (tmp_path / "a.csv").write_bytes(saved)
    twice, several, none = read(tmp_path)
    assert (twice["id"], none["id"], none["events"]) == ("a1", "a3", [])
    assert brief(twice) == [
        (2, "happened", [("主体", "甲厂"), ("人数", "50人")]),
        (13, "planned", [("主体", "乙厂")]),
    ]
    assert brief(several) == [(5, None, [("主体", "丙厂"), ("主体", "丁厂"), ("人数", "3|4人")])]


@pytest.mark.parametrize(
    ("text", "starts"),
    [("甲乙裁员，又裁员", [2, 6]), ("甲乙裁员。丙裁员", [2, 2])],
)
def test_a_trigger_is_shared_only_if_the_other_is_in_another_sentence(text, starts, tmp_path):
    rows = "".join(f"{text}\t裁员\t裁员\t{who}\n" for who in "甲乙")
    (tmp_path / "a.tsv").write_text(f"Text\ttype\ttrigger\t谁\n{rows}", "utf-8")
    assert [e["trigger"]["start"] for e in read(tmp_path)[0]["events"]] == starts


def test_what_excel_made_of_dates_and_numbers(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["正文", "类型", "触发词", "时间", "比例", "人数"])
    book.active.append(
        ["5月9日裁员5%，约1,200人", "裁员", "裁员", datetime(2027, 5, 9), 0.05, 1200]
    )
    book.save(tmp_path / "a.xlsx")
    (found,) = read(tmp_path)
    assert brief(found) == [(4, None, [("时间", "5月9日"), ("比例", "5%"), ("人数", "1,200")])]
    assert found["id"] == "a.xlsx:2"


def test_every_bad_row_is_listed(tmp_path):
    rows = ["甲裁员,裁员,裁员,,乙", "甲裁员,裁员,,,", "甲裁员,裁员,裁员,也许,", ",裁员,裁员,,"]
    (tmp_path / "a.csv").write_text("\n".join(["text,type,trigger,status,谁", *rows]), "utf-8")
    wanted = r"(?s)csv:2: the 谁 '乙'.*csv:3: .*trigger.*csv:4: the status '也许'.*csv:5: no text"
    with pytest.raises(EventxError, match=wanted):
        read(tmp_path)


def test_a_missing_column_is_named(tmp_path):
    (tmp_path / "a.csv").write_text("text,type\n甲裁员,裁员", "utf-8")
    with pytest.raises(EventxError, match=r"a\.csv: no column is called trigger or 触发词"):
        read(tmp_path)


def test_a_cell_shown_as_a_percentage_is_found_as_one(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["正文", "类型", "触发词", "比例"])
    book.active.append(["以1元转让100%股权。", "转让", "转让", 1])
    book.active.append(["下跌0.05元，即-5%。", "下跌", "下跌", -0.05])
    book.active["D2"].number_format = book.active["D3"].number_format = "0%"
    book.save(tmp_path / "a.xlsx")
    assert [brief(data)[0][2] for data in read(tmp_path)] == [[("比例", "100%")], [("比例", "-5%")]]


def test_a_repeated_row_or_one_that_names_a_heading_is_one_event(tmp_path):
    row = "平台删除内容，乙厂否认删除。,删除,删除,内容\n"
    (tmp_path / "a.csv").write_text(f"text,type,trigger,客体\n{row}{row}", "utf-8")
    assert [brief(data) for data in read(tmp_path)] == [[(2, None, [("客体", "内容")])]]
