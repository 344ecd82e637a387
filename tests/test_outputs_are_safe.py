"""No command replaces what it reads, or replaces an old result with nothing."""

import json
import shutil

import pytest

from eventx_spacy import read
from eventx_spacy.corpora import read_corpus
from eventx_spacy.files import reserved, write_json_lines

from .samples import DATA, OVERLAPS

TEXT = OVERLAPS[0]["text"]


@pytest.mark.parametrize(
    ("command", "name", "content"),
    [
        ("extract", "news.jsonl", json.dumps({"id": 1, "text": TEXT})),
        ("extract", "gold.jsonl", json.dumps({"id": 1, **OVERLAPS[0]})),
        ("extract", "news.csv", f"id,text\n1,{TEXT}"),
        ("render", "page.html", f"<p>{TEXT}</p>"),
        ("render", "a.txt", TEXT),
        ("convert --from doccano", "all.jsonl", json.dumps({"id": 1, "text": TEXT, "label": []})),
        ("evaluate", "gold.jsonl", json.dumps(OVERLAPS[0])),
    ],
    ids=range(7),
)
def test_an_input_is_never_overwritten(command, name, content, eventx, tmp_path):
    (path := tmp_path / name).write_text(content, "utf-8")
    for given in (tmp_path, path):
        result = eventx(*command.split(), given, "--output", path)
        assert result.status == 1 and "also an input" in result.err
        assert path.read_text("utf-8") == content


@pytest.mark.filterwarnings("ignore:A sheet was skipped")
def test_earlier_results_are_replaced_and_never_read(extract, eventx, model, tmp_path):
    for text in (TEXT, OVERLAPS[1]["text"]):
        (tmp_path / "a.txt").write_text(text, "utf-8")
        for name in ("out.jsonl", "out.csv", "out.xlsx", "out.parquet"):
            assert extract(".", "--output", name).status == 0
        assert eventx("render", ".", "--model", model, "--output", "out.html").status == 0
        for name in ("out.jsonl", "out.parquet"):
            assert [data["text"] for data in read(name)] == [text]
        for name in ("out.csv", "out.xlsx"):
            assert {data["text"] for data in read(name, text_field="原句")} == {text}
    page = (tmp_path / "out.html").read_text("utf-8")
    assert "东岭" in page and "青川" not in page


def test_convert_runs_again_into_its_folder(eventx, tmp_path):
    folder = shutil.copytree(DATA / "formats/doccano", tmp_path / "in")
    expected = read_corpus(folder / "expected.jsonl")
    (folder / "expected.jsonl").unlink()
    command = ["convert", "--from", "doccano", folder, "--output", folder / "out.jsonl"]
    for _ in range(2):
        assert eventx(*command).status == 0
        assert read_corpus(folder / "out.jsonl") == expected


@pytest.mark.parametrize("name", ["out.xls", "out.html", "out.spacy", "out"])
def test_an_unknown_suffix(name, extract):
    assert "must end in" in extract("-", "--output", name, stdin=TEXT.encode()).err


@pytest.mark.parametrize("name", ["a.txt", "a.jsonl", "a.csv"])
def test_an_empty_input_leaves_the_old_output(name, extract, tmp_path):
    (tmp_path / name).write_text("\n")
    (tmp_path / "out.jsonl").write_text("old")
    assert extract(name, "--output", "out.jsonl").status == 1
    assert (tmp_path / "out.jsonl").read_text() == "old"


def test_two_jobs_cannot_share_an_output(extract, tmp_path):
    with reserved(tmp_path / "out.csv"):
        assert "already running" in extract("-", "--output", "out.csv", stdin=b"a").err


def test_a_bad_document_does_not_cost_the_page(eventx, model, tmp_path):
    write_json_lines(path := tmp_path / "a.jsonl", [{"text": None}, {"text": TEXT}])
    result = eventx("render", path, "--model", model, "--output", tmp_path / "a.html")
    assert result.status == 1 and "收购" in (tmp_path / "a.html").read_text("utf-8")


def test_a_full_disk_keeps_the_results(extract, monkeypatch, tmp_path):
    def full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("xlsxwriter.Workbook._store_workbook", full)
    result = extract("-", "--output", "out.xlsx", stdin=TEXT.encode())
    assert "No space" in result.err and not (tmp_path / "out.xlsx").exists()
    (kept,) = tmp_path.glob("*.partial")
    assert len(json.loads(kept.read_bytes())["events"]) == 3
