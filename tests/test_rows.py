"""Rows, spreadsheets, shared ids and the filters."""

import csv
import json
from datetime import date, datetime

import openpyxl
import pytest
import spacy

from eventx_spacy import EventxError, from_dict, render, to_rows
from eventx_spacy.annotations.validate import validate
from eventx_spacy.documents.results import is_extracted
from eventx_spacy.engines.extractor import Extractor
from eventx_spacy.files import write_json_lines
from eventx_spacy.outputs import tables
from eventx_spacy.outputs.filters import Filter
from eventx_spacy.outputs.rows import COLUMNS

from .samples import at, event, link, record

VALUES = {
    "5月8日": {"first": "2024-05-08", "last": "2024-05-08"},
    "6月1日": {"first": "2024-06-01", "last": "2024-06-01"},
    "1850年": {"first": "1850-01-01", "last": "1850-12-31"},
    "2万辆": {"number": 20000, "unit": "辆"},
    "20130辆": {"number": 20130, "unit": "辆"},
    "19800辆": {"number": 19800, "unit": "辆"},
    "3万辆": {"number": 30000, "unit": "辆"},
    "100万股": {"number": 1e6, "unit": "股"},
    "101万股": {"number": 1.01e6, "unit": "股"},
    "300万股": {"number": 3e6, "unit": "股"},
    "900万股": {"number": 9e6, "unit": "股"},
    "3.2亿元": {"number": 3.2e8, "unit": "CNY"},
    "3.2亿美元": {"number": 3.2e8, "unit": "USD"},
    "5%": {"number": 5, "unit": "%"},
}


def document(*items, relations=(), **facts):
    """Each item is a type and its roles, told in a sentence. A type in Latin is a record's."""
    data = {"text": "", "events": [], "records": [], "relations": list(relations), **facts}
    for kind, given in items:
        roles, start = dict(given), len(data["text"])
        own = {key: roles.pop(key) for key in ("status", "score") if key in roles}
        data["text"] += "，".join([*roles.values(), kind]) + "。"
        if kind.isascii():
            data["records"].append(item := record(data["text"], kind, **roles) | own)
        else:
            item = event(data["text"], kind, kind, start, **roles) | {"status": "happened"} | own
            data["events"].append(item)
        for argument in item["arguments"]:
            argument["value"] = VALUES.get(argument["text"])
    return data


def cells(data, *columns, **options):
    return [tuple(row[name] for name in columns) for row in to_rows(data, **options)]


def book(tmp_path, *documents):
    tables.write_xlsx(tmp_path / "a.xlsx", lambda: documents)
    return openpyxl.load_workbook(tmp_path / "a.xlsx")


def read(sheet):
    header, *rows = sheet.values
    return [dict(zip(header, row, strict=True)) for row in rows]


RECALL = {"Subject": "青川汽车", "Quantity": "2万辆", "Time": "5月8日"}
CRASH = document(
    ("交通事故", {"Subject": "货车", "Time": "5月8日", "score": 0.4}),
    ("受伤", {"Subject": "司机", "score": 0.3}),
    ("受伤", {"Subject": "王某", "score": 0.9}),
    ("受伤", {"Subject": "驾驶员", "score": 0.8}),
    relations=[link("CAUSES", 0, 1), link("SAME", 1, 2), link("SAME", 1, 3)],
    id="a",
)
CRASH["events"][2]["arguments"].append(CRASH["events"][0]["arguments"][1] | {"filled_from": 0})


def test_a_row_has_dates_numbers_and_meta(zh):
    meta = {"来源": "晚报", "类型": "快讯", "标签": ["车"]}
    roles = RECALL | {"Amount": "3.2亿元", "status": "planned"}
    data = document(("召回", roles), id=7, date="2024-05-09", meta=meta)
    (row,) = to_rows([from_dict(zh, data)])
    assert [row] == to_rows(data)
    assert list(row) == [*COLUMNS, "来源", "meta.类型", "标签"]
    assert {name: cell for name, cell in row.items() if cell is not None} == {
        **{"文档": 7, "类型": "召回", "状态": "计划", "主体": "青川汽车", "触发词": "召回"},
        **{"金额": 320_000_000, "币种": "CNY", "金额原文": "3.2亿元", "原句": data["text"]},
        **{"数量": 20_000, "单位": "辆", "数量原文": "2万辆", "时间": "5月8日", "事件编号": 1},
        **{"开始日期": date(2024, 5, 8), "结束日期": date(2024, 5, 8)},
        **{"发布日期": date(2024, 5, 9), "来源": "晚报", "meta.类型": "快讯", "标签": '["车"]'},
    }


@pytest.mark.parametrize(("other", "number"), [("5%", 1_000_000), ("300万股", None)])
def test_a_count_goes_before_a_share_and_two_counts_give_no_number(other, number):
    data = document(("减持", {"Quantity": other, "number": "100万股"}))
    assert cells(data, "数量", "数量原文") == [(number, f"{other}; 100万股")]


def test_retellings_give_one_row_with_all_that_they_say():
    assert cells(CRASH, "类型", "置信度", "开始日期", "补全", "原因") == [
        ("交通事故", 0.4, date(2024, 5, 8), None, None),
        ("受伤", 0.9, date(2024, 5, 8), "时间", "交通事故（货车交通事故）"),
    ]


@pytest.mark.parametrize(
    ("change", "count"),
    [
        ({"Quantity": "20130辆"}, 1),
        ({"Subject": "公司"}, 1),
        ({"Quantity": "3万辆"}, 2),
        ({"Time": "6月1日"}, 2),
        ({"Subject": "远航汽车"}, 2),
        ({"status": "planned"}, 2),
    ],
)
def test_events_with_no_link_merge_only_if_they_agree(change, count):
    assert len(to_rows(document(("召回", RECALL), ("召回", RECALL | change)))) == count


def test_a_record_covers_its_events_and_no_others():
    pledge = {"Pledger": "白石集团", "PledgedShares": "100万股", "TotalPledgedShares": "900万股"}
    data = document(
        ("EquityPledge", pledge),
        ("质押", {"Subject": "白石集团", "Quantity": "100万股", "Time": "5月8日"}),
        ("质押", {"Subject": "白石集团", "Quantity": "900万股"}),
        ("质押", {}),
        ("质押", {"Subject": "白石集团", "Quantity": "101万股"}),
        ("质押", {"Subject": "东岭实业", "Quantity": "100万股"}),
        ("解除质押", {"Subject": "白石集团", "Quantity": "100万股"}),
    )
    assert cells(data, "类型", "主体", "数量", "时间", "详情") == [
        ("质押", "白石集团", 1_000_000, "5月8日", "TotalPledgedShares: 900万股"),
        ("质押", "白石集团", 1_010_000, None, None),
        ("质押", "东岭实业", 1_000_000, None, None),
        ("解除质押", "白石集团", 1_000_000, None, None),
    ]


def test_the_steps_of_a_buy_back_are_not_added_to_its_total():
    data = document(
        ("EquityRepurchase", {"CompanyName": "青川汽车", "RepurchasedShares": "300万股"}),
        ("回购", {"Subject": "公司", "Quantity": "100万股", "Time": "5月8日"}),
        ("回购", {"Subject": "公司", "Quantity": "900万股", "status": "planned"}),
    )
    assert cells(data, "状态", "数量", "时间") == [
        ("已发生", 3_000_000, None),
        ("计划", 9_000_000, None),
    ]


@pytest.mark.parametrize(
    ("first", "second", "counted"),
    [
        ("首次回购", "截至月末累计回购", [3_000_000]),
        ("向甲回购", "向乙回购", [1_000_000, 3_000_000]),
        ("截至月末一期累计回购", "截至月末二期累计回购", [1_000_000, 3_000_000]),
    ],
)
def test_a_record_that_a_running_total_includes_is_only_on_its_own_sheet(
    first, second, counted, tmp_path
):
    pairs = (first, "100万股"), (second, "300万股")
    items = (("EquityRepurchase", {"方式": how, "RepurchasedShares": n}) for how, n in pairs)
    found = book(tmp_path, document(*items))
    assert [row["数量"] for row in read(found["事件"])] == counted
    assert sorted(row["RepurchasedShares"] for row in read(found["股份回购"])) == [1e6, 3e6]


def test_a_plan_is_not_merged_with_what_was_done():
    items = ("回购", {"Amount": "3.2亿元", "status": "planned"}), ("回购", {"Time": "5月8日"})
    data = document(*items, relations=[link("SAME", 0, 1)])
    assert cells(data, "状态", "金额") == [("计划", 320_000_000), ("已发生", None)]


def test_the_catch_all_type_has_a_row_only_in_a_causal_link():
    items = ("其他", {"Subject": "刹车"}), ("事故", {}), ("其他", {"Subject": "司机"})
    data = document(*items, relations=[link("CAUSES", 0, 1)])
    assert cells(data, "主体") == [("刹车",), (None,)]
    assert cells(data, "主体", types="其他") == [("刹车",), ("司机",)]


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ({}, {"Subject": "青川汽车股份有限公司", "Quantity": "20130辆"}, True),
        ({}, {"Time": None}, True),
        ({"Quantity": None}, {"Quantity": None}, True),
        ({"Time": "7月3日"}, {"Time": "7月3日", "Quantity": None, "Location": "青川"}, False),
        ({"Time": "7月3日", "Quantity": None}, {"Time": "7月3日晚", "Quantity": None}, True),
        ({"Time": "7月3日"}, {"Time": "7月4日"}, False),
        ({"Time": None, "Quantity": "5%"}, {"Time": None, "Quantity": "5%"}, False),
        ({}, {"Subject": "远航汽车"}, False),
        ({}, {"Quantity": "3万辆"}, False),
        ({}, {"Time": "6月1日"}, False),
        ({}, {"status": "negated"}, False),
        ({"Amount": "3.2亿元"}, {"Amount": "3.2亿美元"}, False),
        ({"Object": "1型车"}, {"Object": "11型车"}, False),
        ({"Subject": "该公司"}, {"Subject": "该公司"}, False),
        ({"Quantity": None}, {"Time": None}, False),
    ],
)
def test_documents_share_an_id_only_if_they_plainly_agree(one, other, same):
    tellings = ({k: v for k, v in (RECALL | change).items() if v} for change in (one, other))
    ids = cells([document(("召回", roles)) for roles in tellings], "事件编号")
    assert ids == [(1,), (1 if same else 2,)]


def test_a_vague_telling_joins_no_two_happenings():
    vague = {"Subject": "青川汽车", "Quantity": "2万辆"}
    tellings = vague, RECALL, RECALL | {"Time": "6月1日"}
    assert cells([document(("召回", t)) for t in tellings], "事件编号") == [(1,), (1,), (2,)]
    years = [document(("召回", vague), date=f"{year}-05-09") for year in (2023, 2024)]
    assert cells(years, "事件编号") == [(1,), (2,)]


def test_bad_input_is_named():
    with pytest.raises(EventxError, match="not str"):
        to_rows(["青川汽车召回轿车。"])
    with pytest.raises(EventxError, match="from 0 to 1"):
        to_rows([], min_score=80)


def test_the_workbook(tmp_path):
    pledge = {"Pledger": "白石集团", "PledgedShares": "100万股", "StartDate": "5月8日"}
    own = document(("EquityPledge", pledge), ("买/卖", {"买方": "东岭", "Time": "1850年"}))
    found = book(tmp_path, CRASH, own | {"id": "002102"})
    assert found.sheetnames == ["事件", "股权质押", "买_卖", "关系"]
    *_, pledged, bought = read(found["事件"])
    assert (pledged["文档"], pledged["数量"], pledged["单位"]) == ("002102", 1_000_000, "股")
    assert (pledged["开始日期"], bought["开始日期"]) == (datetime(2024, 5, 8), "1850-01-01")
    assert [c.font.i for c in found["事件"]["L"][1:3]] == [False, True]
    (row,) = read(found["股权质押"])
    assert (row["事件编号"], row["PledgedShares"], row["PledgedShares单位"]) == (3, 1e6, "股")
    assert row["StartDate"] == datetime(2024, 5, 8)
    assert read(found["买_卖"])[0]["买方"] == "东岭"
    assert [(r["关系"], r["起点编号"], r["终点编号"]) for r in read(found["关系"])] == [
        ("导致", 1, 2)
    ]


@pytest.mark.parametrize("text", ["=1+1", "@SUM", "-2", "+3", "<r>甲</r>", "http://a.example"])
def test_text_stays_text(text, tmp_path):
    data = document(("召回", {"Subject": text}), id=text, meta={text: text, "负": -2})
    header, row = book(tmp_path, data)["事件"]
    for cell in (header[-2], row[0], row[3], row[-2]):
        assert (cell.value, cell.data_type, cell.hyperlink) == (text, "s", None)
    tables.write_csv(path := tmp_path / "a.csv", lambda: [data])
    assert path.read_bytes().startswith(b"\xef\xbb\xbf")
    header, row = csv.reader(path.read_text("utf-8-sig").splitlines())
    assert {header[-2], row[0], row[3], row[-2]} == {"'" * (text[0] in "=@-+") + text}
    assert row[-1] == "-2"


def test_what_excel_cannot_hold_is_not_lost_silently(tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "_EXCEL_ROWS", 2)
    meta = {"长": "😀" * 20_000, "号": 10**17 + 1}
    with pytest.warns(UserWarning, match="cells under 长"):
        found = book(tmp_path, CRASH | {"meta": meta})
    rows = [row for sheet in found if sheet.title.startswith("事件") for row in read(sheet)]
    assert [(row["长"][-5:], row["号"]) for row in rows] == [("[已截断]", str(10**17 + 1))] * 2


def test_our_sheets_are_recognised_old_and_new(tmp_path):
    book(tmp_path, CRASH)
    tables.write_csv(tmp_path / "a.csv", lambda: [CRASH])
    (tmp_path / "old.csv").write_text("id,kind,type,trigger,score,status", "utf-8-sig")
    (tmp_path / "users.csv").write_text("文档,类型,状态,正文", "utf-8-sig")
    ours = {path.name for path in tmp_path.iterdir() if is_extracted(path)}
    assert ours == {"a.xlsx", "a.csv", "old.csv"}


def test_a_filtered_document_is_whole():
    validate(kept := Filter(min_score=0.5)(CRASH))
    assert [e["score"] for e in kept["events"]] == [0.9, 0.8]
    assert kept["relations"] == [link("SAME", 0, 1)]
    assert kept["events"][0]["arguments"][1]["text"] == "5月8日"


def test_filtered_rows_keep_their_causes_and_records():
    assert cells(CRASH, "原因", types=["受伤"]) == [("交通事故（货车交通事故）",)]
    assert cells(CRASH, "类型", min_score=0.5) == [("受伤",)]
    data = document(("EquityPledge", {"Pledger": "白石"}), ("召回", RECALL))
    for name in ("质押", "股权质押", "EquityPledge"):
        assert cells(data, "主体", types=[name]) == [("白石",)]


@pytest.mark.parametrize("suffix", ["", ".jsonl", ".csv", ".xlsx", ".parquet"])
@pytest.mark.parametrize(
    ("option", "expected"),
    [(["--types", "投资"], ["投资"]), (["--types", "投资，转让", "--min-score", "0.5"], ["转让"])],
)
def test_extract_filters_every_output(suffix, option, expected, extract, tmp_path, monkeypatch):
    scores = [("投资", 0.2), ("转让", 0.6), ("召回", 0.9)]
    data = document(*((kind, {"score": score}) for kind, score in scores), id=1)
    monkeypatch.setattr(Extractor, "results", lambda *_: [data])
    path = tmp_path / f"out{suffix}"
    output = ["--output", path] if suffix else []
    result = extract("-", *option, *output, stdin=data["text"].encode())
    if suffix == ".csv":
        found = [row["类型"] for row in csv.DictReader(path.read_text("utf-8").splitlines())]
    elif suffix == ".xlsx":
        found = [row["类型"] for row in read(openpyxl.load_workbook(path).active)]
    elif suffix == ".parquet":
        (row,) = pytest.importorskip("pyarrow.parquet").read_table(path).to_pylist()
        found = [e["type"] for e in row["events"]]
    else:
        found = [e["type"] for e in json.loads(result.out or path.read_bytes())["events"]]
    assert (result.status, found) == (0, expected)


@pytest.mark.parametrize("command", ["show", "render"])
def test_show_and_render_filter(command, eventx, model, tmp_path):
    write_json_lines(path := tmp_path / "a.jsonl", [CRASH])
    assert "交通事故" in eventx(command, path).out
    for option in (["--types", "受伤"], ["--min-score", "0.5"]):
        shown = eventx(command, path, *option).out
        # The page has the text, which holds the word once.
        assert "王某" in shown and shown.count("交通事故") == (command == "render")
    assert "of type 受害" in eventx(command, path, "--types", "受害").err
    result = eventx(command, "-", "--model", model, "--types", "投资额", stdin="青川".encode())
    assert result.status == 1 and "Is it 投资?" in result.err


def test_a_misspelt_type_stops_extraction(extract):
    result = extract("-", "--types", "投资,转让股", stdin="青川".encode())
    assert (result.status, result.out) == (1, "") and "Is it 转让?" in result.err


@pytest.mark.parametrize(
    ("status", "shown"), [("planned", "计划"), ("negated", "否定"), ("happened", "已发生")]
)
def test_a_record_has_the_status_of_the_event_on_its_figure(status, shown):
    data = document(
        ("EquityUnderweight", {"EquityHolder": "林望舒", "TradedShares": "100万股"}),
        ("减持", {"Subject": "林望舒", "Quantity": "100万股", "status": status}),
    )
    assert cells(data, "类型", "状态", "数量") == [("减持", shown, 1_000_000)]


@pytest.mark.parametrize(("denier", "shown"), [("林望舒", "否定"), ("白石集团", "已发生")])
def test_a_lone_record_is_denied_by_its_own_party(denier, shown):
    data = document(
        ("EquityUnderweight", {"EquityHolder": "林望舒", "TradedShares": "100万股"}),
        ("减持", {"Subject": denier, "status": "negated"}),
    )
    assert cells(data, "状态", "数量")[0] == (shown, 1_000_000)


@pytest.mark.parametrize("given", ["2024/5/9", "2024-05-09T10:00:00", date(2024, 5, 9)])
def test_any_form_of_date_gives_a_day(zh, given):
    doc = from_dict(zh, document(("召回", RECALL), date=given))
    assert cells(doc, "发布日期", types="收购，召回") == [(date(2024, 5, 9),)]


def test_a_dict_is_rendered_as_its_doc_is(zh):
    assert render(CRASH) == render([from_dict(zh, CRASH)])


def notice(text, *records, events=()):
    """Each record is a type and its roles; a value is its words, or those and where they begin."""
    data = {"text": text, "date": "2024-05-10", "events": list(events), "records": []}
    for kind, roles in records:
        pairs = ((role, v if isinstance(v, tuple) else (v, "")) for role, v in roles.items())
        found = [{"role": r, **at(text, v, text.index(after))} for r, (v, after) in pairs]
        data["records"].append({"type": kind, "arguments": found})
    nlp = spacy.blank("zh")
    nlp.add_pipe("eventx_values")
    return nlp(from_dict(nlp, data))


TRADES = "\n股东\t减持股数（万股）\n林望舒\t110\n林望舒\t220"
STEPS = [
    ("EquityUnderweight", {"EquityHolder": "林望舒", "TradedShares": n}) for n in ("110", "220")
]


@pytest.mark.parametrize(
    ("lead", "words", "sizes"),
    [
        ("林望舒累计减持330万股：", "330万股", [1_100_000, 2_200_000]),
        ("林望舒累計減持330萬股：", "330萬股", [1_100_000, 2_200_000]),
        ("林望舒减持2200000股：", "2200000股", [1_100_000, 2_200_000]),
        ("林望舒另减持330万股：", "330万股", [3_300_000, 1_100_000, 2_200_000]),
    ],
)
def test_prose_that_sums_or_repeats_a_table_is_not_counted_again(lead, words, sizes):
    rows = [
        (kind, roles | {"TradedShares": (roles["TradedShares"], "\n")}) for kind, roles in STEPS
    ]
    total = "EquityUnderweight", {"EquityHolder": "林望舒", "TradedShares": words}
    assert [size for (size,) in cells(notice(lead + TRADES, total, *rows), "数量")] == sizes


def test_a_third_party_whose_figure_equals_the_sum_keeps_its_row():
    third = "EquityUnderweight", {"EquityHolder": "白石集团", "TradedShares": "330万股"}
    assert len(to_rows(notice("白石集团累计减持330万股。" + TRADES, third, *STEPS))) == 3


def test_a_table_that_meets_a_plans_ceiling_has_happened():
    text = "林望舒拟减持不超过110万股。" + TRADES
    plan = event(text, "减持", "减持", Quantity="不超过110万股") | {"status": "planned"}
    done = "EquityUnderweight", {"TradedShares": ("110", "\n")}
    assert cells(notice(text, done, events=[plan]), "状态")[0] == ("已发生",)


def test_a_title_and_an_event_that_sums_the_records_have_no_row():
    text = "关于股东减持的公告\n林望舒共卖出330万股" + TRADES
    title = event(text, "减持", "减持", Subject="股东")
    total = event(text, "减持", "卖出", Subject="林望舒", Quantity="330万股")
    doc = notice(text, *STEPS, events=[title, total])
    assert cells(doc, "主体", "数量") == [("林望舒", 1_100_000), ("林望舒", 2_200_000)]


def test_a_ceiling_in_other_words_is_still_a_plan():
    text = "林望舒拟减持不超过600万股。"
    plan = event(text, "减持", "减持", Quantity="不超过600万股") | {"status": "planned"}
    doc = notice(text, ("EquityUnderweight", {"TradedShares": "600万股"}), events=[plan])
    assert cells(doc, "状态") == [("计划",)]


def test_two_days_buy_backs_of_one_size_are_two():
    text = "4月8日回购100万股。4月9日回购100万股。"
    days = [
        {"ClosingDate": day, "RepurchasedShares": ("100万股", day)} for day in ("4月8日", "4月9日")
    ]
    assert len(to_rows(notice(text, *(("EquityRepurchase", roles) for roles in days)))) == 2


def test_a_release_is_no_pledge_and_a_bare_cell_is_shown_with_its_unit():
    text = "單位：萬股\n币种：人民币\n解除股数\t持股数\t解除日期\n1,200\t4,900\t2024年5月7日"
    roles = {
        "PledgedShares": "1,200",
        "TotalHoldingShares": "4,900",
        "ReleasedDate": "2024年5月7日",
    }
    doc = notice(text, ("EquityPledge", roles))
    assert cells(doc, "类型", "数量", "详情", "开始日期", types="解除质押") == [
        ("解除质押", 12_000_000, "TotalHoldingShares: 49,000,000股", date(2024, 5, 7))
    ]
    assert to_rows(doc, types="EquityPledge") and "12,000,000股" in render(doc)


def test_a_denial_keeps_its_row():
    items = ("召回", RECALL), ("召回", {"Subject": "青川汽车", "status": "negated"})
    assert cells(document(*items, relations=[link("SAME", 0, 1)]), "状态") == [
        ("已发生",),
        ("否定",),
    ]


def test_a_rounded_figure_does_not_join_two_exact_ones():
    sizes = "2万辆", "20130辆", "19800辆"
    rows = to_rows(document(("召回", RECALL | {"Quantity": size})) for size in sizes)
    assert [row["事件编号"] for row in rows] == [1, 1, 2]
