"""Run the examples of the docs. A `text` block right after a `python` block is its output."""

import os
import re
import shutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest
import spacy

import eventx_spacy

from .samples import ROOT

PAGES = [
    ROOT / "README.md",
    *sorted((ROOT / "docs").glob("*.md")),
    ROOT / "pipelines/zh_eventx/README.md",
]
EXAMPLE = re.compile(
    r"(<!-- not run -->\n)?```python\n(.*?)```(?:\n\n```text\n(.*?)```)?", re.DOTALL
)
TUTORIAL = ROOT / "docs/tutorial.md"


def examples(page):
    return [
        (code, output)
        for skip, code, output in EXAMPLE.findall(page.read_text("utf-8"))
        if not skip
    ]


@pytest.mark.parametrize(
    "page", [p for p in PAGES if examples(p) and p != TUTORIAL], ids=lambda p: p.name
)
def test_python_examples(page, capsys, monkeypatch, tmp_path):
    shutil.copytree(ROOT / "assets", tmp_path / "assets")
    monkeypatch.chdir(tmp_path)
    names = {}
    for code, output in examples(page):
        exec(code, names)
        assert capsys.readouterr().out == output


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def anchors(page):
    """As GitHub makes them from headings."""
    prose = re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)
    headings = re.findall(r"^#+ (.+)", prose, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_the_api_page_is_complete_and_anchors_lead_to_headings():
    import_module("eventx_spacy.pipeline")  # registers the factories and architectures
    factories = {name for name in spacy.registry.factories.get_all() if name.startswith("eventx_")}
    architectures = {n for n in spacy.registry.architectures.get_all() if n.startswith("eventx.")}
    declared = re.findall(r"^ +(eventx\.[\w.]+) =", (ROOT / "setup.cfg").read_text("utf-8"), re.M)
    assert "eventx_values" in factories and "eventx.TableTagger.v1" in architectures
    listed = re.findall(r"`([\w.]+)[`(]", (ROOT / "docs/api.md").read_text("utf-8"))
    assert {*eventx_spacy.__all__, *factories, *architectures, *declared} - {*listed} == set()

    links = [
        (page, target, anchor)
        for page in PAGES
        for target, anchor in re.findall(
            r"\]\((?!https?:)([^)#]*)#([^)]+)\)", page.read_text("utf-8")
        )
    ]
    broken = [
        f"{page.relative_to(ROOT)}: {target}#{anchor}"
        for page, target, anchor in links
        if anchor not in anchors(page.parent / target if target else page)
    ]
    assert links and broken == []


@pytest.mark.slow
def test_the_tutorial(tmp_path):
    text = TUTORIAL.read_text("utf-8")
    site = tmp_path / "site"
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "EVENTX": str(ROOT),
        # The wheel goes into a folder of its own, not into the environment that runs the tests.
        "PIP_TARGET": str(site),
        "PIP_NO_DEPS": "1",
        "PYTHONPATH": str(site),
    }
    commands = "".join(re.findall(r"(?<!<!-- not run -->\n)```sh\n(.*?)```", text, re.DOTALL))
    subprocess.run(["bash", "-ec", commands], cwd=tmp_path, env=environment, check=True)
    for code, output in examples(TUTORIAL):
        shown = subprocess.check_output(
            [sys.executable, "-c", code], cwd=tmp_path, env=environment, text=True
        )
        assert shown == output
