import os
import re
import shutil
import subprocess
from html.parser import HTMLParser

import pytest

from eventx_spacy import from_dict, render
from eventx_spacy.files import write_json_lines

from .samples import NEWS, NOTICES, OVERLAPS, event, link, record

ATTACK = """<script>document.title="x"</script><img src=x onerror='document.title="x"'>"""
TEXT = f"{ATTACK}起火，受伤"
HOSTILE = {
    "id": ATTACK,
    "text": TEXT,
    "events": [
        event(TEXT, ATTACK, "起火", **{ATTACK: ATTACK}),
        event(TEXT, "伤", "<img", **{ATTACK: (ATTACK, 0)}),
    ],
    "relations": [link("CAUSES", 0, 1), link(ATTACK, 1, 0)],
    "records": [record(TEXT, ATTACK, **{ATTACK: ATTACK})],
}


class Page(HTMLParser):
    """The tags of a page, and the text inside the elements of each class."""

    def __init__(self, html):
        super().__init__()
        self.tags, self.open, self.inside = set(), [], {}
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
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
    assert page.inside["filled"] == "Subject 消防员 from 2" * 2
    assert page.inside["chain"].split() == ["1", "暴雨", "2", "滑坡", "3", "中断"]
    assert page.inside["td"] == "100股白石远航2100股白石东岭"


def test_overlapping_arguments_lie_in_different_lanes(zh):
    page = Page(render(from_dict(zh, OVERLAPS[0])))
    assert page.inside["lane1"] == "青川远航"


def test_a_notebook_gets_a_fragment(zh):
    html = render(zh(""))
    assert html.startswith("<!DOCTYPE html>") and html._repr_html_().strip().startswith(
        '<div class="eventx">'
    )


def test_the_command_shows_annotated_files_with_no_model(eventx, tmp_path):
    write_json_lines(tmp_path / "a.jsonl", NEWS)
    result = eventx(
        "render", tmp_path / "a.jsonl", "--model", "missing", "--output", tmp_path / "a.html"
    )
    assert result.status == 0
    assert Page((tmp_path / "a.html").read_text("utf-8")).inside["trigger"].startswith("暴雨")


@pytest.mark.slow
def test_in_a_browser(zh, tmp_path):
    browser = shutil.which("chromium") or shutil.which("google-chrome")
    assert browser, "this test needs Chromium on PATH"
    # The fragment alone has no content security policy, as in a notebook. The probe is ours.
    probe = """<script>
      const box = (name) => document.querySelector(name).getBoundingClientRect();
      document.title += [box(".arrow").width > 0,
        box(".lane1").bottom > box(".argument.lane0").bottom,
        document.documentElement.scrollWidth <= innerWidth, document.images.length];</script>"""
    fragment = render(
        from_dict(zh, data) for data in (OVERLAPS[0], *NEWS, *NOTICES, HOSTILE)
    )._repr_html_()
    (page := tmp_path / "page.html").write_text(f'<meta charset="utf-8">{fragment}{probe}', "utf-8")
    flags = "headless disable-gpu no-first-run dump-dom"
    flags += " disable-background-networking disable-component-update"
    command = [
        browser,
        *(f"--{flag}" for flag in flags.split()),
        f"--user-data-dir={tmp_path / 'profile'}",
    ]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        command.append("--no-sandbox")
    shown = subprocess.run(
        [*command, page.as_uri()], capture_output=True, text=True, check=True
    ).stdout
    assert re.findall("<title>(.*?)</title>", shown) == ["true,true,true,0"]
