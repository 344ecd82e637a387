import json
import shutil
from html.parser import HTMLParser

import pytest

from eventx_spacy import from_dict, render, to_rows
from eventx_spacy.documents.results import is_page
from eventx_spacy.files import write_json_lines
from eventx_spacy.outputs.overview import colour_of
from eventx_spacy.outputs.shown import NAMES

from .samples import NEWS, NOTICES, OVERLAPS, ROOT, event, link, record

ATTACK = """<script>document.title="x"</script><img src=x onerror='document.title="x"'>"""
TEXT = f"{ATTACK}起火，受伤"
HOSTILE = {
    "id": ATTACK,
    "meta": {ATTACK: ATTACK},
    "text": TEXT,
    "events": [
        event(TEXT, ATTACK, "起火", **{ATTACK: ATTACK}),
        event(TEXT, "伤", "<img", **{ATTACK: (ATTACK, 0)}),
    ],
    "relations": [link("CAUSES", 0, 1), link(ATTACK, 1, 0)],
    "records": [record(TEXT, ATTACK, **{ATTACK: ATTACK})],
}
HOSTILE["events"][0]["arguments"] += [
    {"role": role, "label": ATTACK, "start": 0, "end": 8, "value": value}
    for role, value in [
        ("Time", {"first": ATTACK, "last": ATTACK}),
        ("Amount", {"number": 1e6, "unit": ATTACK}),
        ("Subject", {"name": ATTACK}),
    ]
]


def dated(text, kind, trigger, status, day, **roles):
    found = event(text, kind, trigger, **roles) | {"status": status}
    found["arguments"][0]["value"] = {"first": day, "last": day}
    return found


A, B = "明日，青川拟召回轿车。昨日，仓库起火。大火很猛。", "前日，远航召回货车。"
DATED = [
    {
        "id": "a",
        "text": A,
        "events": [
            dated(A, "召回", "召回", "planned", "2024-05-10", Time="明日", Subject="青川"),
            dated(A, "火灾", "起火", "happened", "2024-05-08", Time="昨日", Subject="仓库"),
            event(A, "火灾", "大火") | {"status": "happened"},
        ],
        "relations": [link("SAME", 1, 2)],
    },
    {
        "id": "b",
        "text": B,
        "events": [dated(B, "召回", "召回", "happened", "2024-05-07", Time="前日", Subject="远航")],
    },
]


class Page(HTMLParser):
    """The tags of a page, and the text inside the elements of each class."""

    def __init__(self, html):
        super().__init__()
        self.tags, self.open, self.inside = set(), [], {}
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        if tag not in ("meta", "input", "br"):
            self.open.append((dict(attributes).get("class") or tag).split())

    def handle_endtag(self, tag):
        self.open.pop()

    def handle_data(self, data):
        for name in {name for classes in self.open for name in classes}:
            self.inside[name] = self.inside.get(name, "") + data


@pytest.mark.parametrize("data", [*OVERLAPS, *NEWS, *NOTICES, HOSTILE, {"text": " a\n\n b "}])
def test_the_text_is_shown_whole_and_stays_text(zh, data):
    page = Page(render(from_dict(zh, data)))
    assert page.inside["text"] == data["text"]
    assert not page.tags & {"script", "img", "link"}


def test_marks_fills_chains_and_tables(zh):
    page = Page(render(from_dict(zh, data) for data in (*NEWS, NOTICES[0])))
    assert page.inside["trigger"] == "暴雨滑坡中断起火赶到救援疏散"
    assert page.inside["argument"] == "道路仓库消防员居民"
    assert page.inside["filled"] == "主体 消防员 补自 2" * 2
    assert page.inside["chain"].split() == ["1", "暴雨", "2", "滑坡", "3", "中断"]
    assert page.inside["td"] == "100股白石远航2100股白石东岭"


def test_the_overview_counts_what_the_sheet_has(zh):
    docs = [from_dict(zh, data) for data in DATED]
    page = Page(render(docs))
    assert len(list(to_rows(docs))) == 3
    counts = "全部类型 3 全部状态 3 已发生 2 计划 1 产品 2 召回 2 灾害 1 火灾 1"
    assert page.inside["choices"].split() == counts.split()
    assert page.inside["link"] == "同 2"


def test_the_timeline_runs_by_day_across_documents(zh):
    page = Page(render(from_dict(zh, data) for data in DATED))
    days = "2024-05-07 召回 远航 2024-05-08 火灾 仓库 2024-05-10 召回 计划 青川"
    assert page.inside["a"].split() == days.split()


def test_types_have_the_groups_of_the_ready_pipeline():
    lines = (ROOT / "pipelines/zh_eventx/labels/types.jsonl").read_text("utf-8").splitlines()
    groups = {kind: group for group, kinds in NAMES["groups"].items() for kind in kinds}
    assert groups == {row["type"]: row["group"] for row in map(json.loads, lines)}
    assert colour_of("EquityPledge") == colour_of("收购") != colour_of("火灾")
    assert f".{colour_of('停电检修')} {{" in render([])


def test_our_pages_are_recognised(tmp_path):
    older = """content="default-src 'none'; style-src 'unsafe-inline'">\n<title>Events</title>"""
    for html, is_ours in [(render([]), True), (older, True), ("<title>Events</title>", False)]:
        (tmp_path / "a.html").write_text(html, "utf-8", newline="")
        assert is_page(tmp_path / "a.html") == is_ours


def test_overlapping_arguments_lie_in_different_lanes(zh):
    page = Page(render(from_dict(zh, OVERLAPS[0])))
    assert page.inside["lane1"] == "青川远航"


def test_a_notebook_gets_a_fragment(zh):
    html = render(zh(""))
    assert html.startswith("<!DOCTYPE html>") and html._repr_html_().strip().startswith(
        '<div class="eventx"'
    )


def test_the_command_shows_annotated_files_with_no_model(eventx, tmp_path):
    write_json_lines(tmp_path / "a.jsonl", NEWS)
    result = eventx(
        "render", tmp_path / "a.jsonl", "--model", "missing", "--output", tmp_path / "a.html"
    )
    assert result.status == 0
    assert Page((tmp_path / "a.html").read_text("utf-8")).inside["trigger"].startswith("暴雨")


@pytest.fixture
def tab():
    """A page of Chromium. `tab.requests` has the addresses that it asked for."""
    from playwright.sync_api import sync_playwright

    path = shutil.which("chromium") or shutil.which("google-chrome")
    assert path, "this test needs Chromium on PATH"
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=path).new_page()
        tab.requests = []
        tab.on("request", lambda request: tab.requests.append(request.url))
        yield tab


@pytest.mark.slow
def test_in_a_browser(zh, tab):
    # The fragment alone has no content security policy, as in a notebook.
    docs = (from_dict(zh, data) for data in (OVERLAPS[0], *NEWS, *NOTICES, HOSTILE))
    tab.set_content(render(docs)._repr_html_())
    lower, upper = (tab.locator(s).first.bounding_box() for s in (".lane1", ".argument.lane0"))
    assert lower["y"] + lower["height"] > upper["y"] + upper["height"]
    assert tab.locator(".arrow").first.is_visible()
    assert (tab.title(), tab.locator("img, script").count(), tab.requests) == ("", 0, [])
    tab.set_viewport_size({"width": 400, "height": 800})
    assert tab.evaluate("document.documentElement.scrollWidth <= innerWidth")


@pytest.mark.slow
def test_the_overview_filters(zh, tab):
    tab.set_content(render(from_dict(zh, data) for data in DATED))
    for choice, documents, events, days in [
        ("产品", ["a", "b"], 2, 2),
        ("计划", ["a"], 1, 1),
        ("火灾", [], 0, 0),
        ("已发生", ["a"], 2, 1),
        ("全部类型", ["a", "b"], 3, 2),
        ("全部状态", ["a", "b"], 4, 3),
    ]:
        tab.locator("label", has_text=choice).click()
        assert [name.strip() for name in tab.locator("h2:visible").all_inner_texts()] == documents
        assert tab.locator("li:visible").count() == events
        assert tab.locator(".timeline a:visible").count() == days
