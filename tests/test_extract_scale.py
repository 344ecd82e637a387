"""`eventx extract` on much text: workers, resuming, failures and Parquet."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time

import psutil
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from eventx_spacy.engines import extractor
from eventx_spacy.files import write_json_lines
from eventx_spacy.pipeline import TableTagger

from .samples import OVERLAPS, ROOT, TRIGGERS, without_nulls

# Texts may repeat.
DOCUMENTS = [{"id": i, "text": OVERLAPS[i // 2 % 3]["text"]} for i in range(40)]
TO_FILE = ["in.jsonl", "--output", "out.jsonl"]


@pytest.fixture(autouse=True)
def small_chunks(monkeypatch, tmp_path):
    monkeypatch.setattr(extractor, "_CHUNK_CHARACTERS", 50)
    write_json_lines(tmp_path / "in.jsonl", DOCUMENTS)


@pytest.fixture
def seen(monkeypatch):
    """The texts that the model reads. It fails on 坏, and is interrupted after `limit` texts."""

    class Seen(list):
        limit = None

    texts, make_items = Seen(), TableTagger.make_items

    def watched(self, doc):
        if len(texts) == texts.limit:
            texts.limit = None
            raise KeyboardInterrupt
        if "坏" in doc.text:
            raise RuntimeError("cannot read this")
        texts.append(doc.text)
        return make_items(self, doc)

    monkeypatch.setattr(TableTagger, "make_items", watched)
    return texts


def interrupt(extract, seen, after=22):
    seen.clear()
    seen.limit = after
    result = extract(*TO_FILE)
    assert result.status != 0 and "resumes" in result.err
    seen.clear()


def test_processes_give_the_same_lines_in_the_same_order(extract):
    result = extract("in.jsonl", "--processes", 2)
    assert result == extract("in.jsonl")
    found = [(data["id"], len(data["events"])) for data in map(json.loads, result.out.splitlines())]
    assert found == [(i, len(OVERLAPS[i // 2 % 3]["events"])) for i in range(40)]


@pytest.mark.parametrize("processes", [1, 2])
def test_a_document_that_fails_in_the_model_loses_no_other(processes, extract, seen, tmp_path):
    expected = extract("in.jsonl").out
    bad = {"id": "乙", "text": "坏"}
    write_json_lines(tmp_path / "in.jsonl", [*DOCUMENTS[:5], bad, *DOCUMENTS[5:]])
    result = extract("in.jsonl", "--processes", processes)
    assert (result.status, result.out) == (1, expected)
    assert result.err == "Error: in.jsonl:6: document '乙': RuntimeError('cannot read this')\n"


@pytest.mark.parametrize("torn", [0, 1, 30])
def test_an_interrupted_run_resumes(torn, extract, seen, tmp_path):
    expected = extract("in.jsonl").out
    interrupt(extract, seen)
    (gathered,) = tmp_path.glob("*.partial")
    os.truncate(gathered, gathered.stat().st_size - torn)
    done = gathered.read_bytes().count(b"\n")
    assert done > 5 and extract(*TO_FILE).status == 0
    # A chunk that was cut short is read again, and has at most five of these texts.
    assert len(DOCUMENTS) - done <= len(seen) < len(DOCUMENTS) - done + 5
    assert (tmp_path / "out.jsonl").read_text("utf-8") == expected
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.jsonl", "out.jsonl"]


def test_resuming_passes_a_bad_document_and_reports_it_again(extract, seen, tmp_path):
    expected = extract("in.jsonl").out
    write_json_lines(tmp_path / "in.jsonl", [{"id": "乙", "text": "坏"}, {"id": "丙"}, *DOCUMENTS])
    interrupt(extract, seen)
    result = extract(*TO_FILE)
    assert result.status == 1 and result.err.count("'乙'") == result.err.count("'丙'") == 1
    assert len(seen) < 30 and (tmp_path / "out.jsonl").read_text("utf-8") == expected


@pytest.mark.parametrize("changed", [[*DOCUMENTS[:9], *DOCUMENTS[10:]], DOCUMENTS[:3]])
def test_results_for_other_input_are_neither_used_nor_lost(changed, extract, seen, tmp_path):
    interrupt(extract, seen)
    (gathered,) = tmp_path.glob("*.partial")
    last = gathered.read_bytes().splitlines()[-1]
    write_json_lines(tmp_path / "in.jsonl", changed)
    assert extract(*TO_FILE).status == 0
    assert (tmp_path / "out.jsonl").read_text("utf-8") == extract("in.jsonl").out
    (aside,) = tmp_path.glob("*.old")
    assert last in aside.read_bytes()


def test_another_model_starts_afresh(extract, seen, trained, tmp_path):
    interrupt(extract, seen)
    trained(TRIGGERS).to_disk(tmp_path / "other")
    assert extract(*TO_FILE, "--model", "other") == (0, "", "")
    expected = extract("in.jsonl", "--model", "other").out
    assert (tmp_path / "out.jsonl").read_text("utf-8") == expected != extract("in.jsonl").out
    assert len(list(tmp_path.glob("*.partial"))) == 1


def test_repeated_ids_are_remarked_on(extract, tmp_path):
    (tmp_path / "copy.jsonl").write_bytes((tmp_path / "in.jsonl").read_bytes())
    result = extract("copy.jsonl", "in.jsonl")
    assert result.status == 0 and "the id of an earlier one: 40, first in.jsonl:1" in result.err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--address", "auto"], "--engine ray"),
        (["--processes", 2, "--gpu-id", 0], "one process"),
    ],
)
def test_options_that_do_not_go_together(options, message, extract):
    assert message in extract("in.jsonl", *options).err


def test_parquet_in_and_out(extract, tmp_path):
    expected = extract("in.jsonl").out
    (tmp_path / "parts").mkdir()
    for i in (0, 20):
        pq.write_table(pa.Table.from_pylist(DOCUMENTS[i : i + 20]), f"parts/{i}.parquet")
    assert extract("parts") == (0, expected, "")
    shutil.copytree("parts", "copy")
    shutil.move("copy", "parts/_temporary")
    assert extract("parts").out == expected
    assert extract("parts", "--output", "out.parquet").status == 0
    assert _rows("out.parquet") == without_nulls(list(map(json.loads, expected.splitlines())))


def test_parquet_holds_links_records_and_mixed_ids(eventx, tmp_path):
    (tmp_path / "a.jsonl").write_text('{"id": 7, "text": ""}')
    given = [ROOT / "assets/examples", tmp_path / "a.jsonl"]
    expected = list(map(json.loads, eventx("extract", *given).out.splitlines()))
    eventx("extract", *given, "--output", tmp_path / "out.parquet")
    assert any(data["records"] for data in expected) and any(d["relations"] for d in expected)
    assert _rows(tmp_path / "out.parquet") == without_nulls(
        [d | {"id": str(d["id"])} for d in expected]
    )


def _rows(path):
    return without_nulls(pq.read_table(path).to_pylist())


def test_bad_parquet(extract, tmp_path):
    pq.write_table(pa.table({"id": ["甲", "乙", None], "text": ["好", None, "好"]}), "a.parquet")
    pq.write_table(pa.table({"body": ["好"]}), "b.parquet")
    (tmp_path / "c.parquet").write_bytes(b"PAR1 cut short")
    texts = pa.array([b"\xff", b"good"]).view(pa.string())
    pq.write_table(pa.table({"id": [b"\0", b"\1"], "text": texts}), "d.parquet")
    result = extract("a.parquet", "b.parquet", "c.parquet", "d.parquet")
    ids = [json.loads(line)["id"] for line in result.out.splitlines()]
    assert ids == ["甲", "a.parquet:3", "01"] and "d.parquet:1: this row" in result.err
    for part in ("a.parquet:2: document '乙'", "b.parquet: no field", "c.parquet: not a Parquet"):
        assert part in result.err
    assert result.status == 1


@pytest.mark.slow
@pytest.mark.parametrize("victim", ["command", "worker", "Ctrl-C twice"])
def test_a_killed_run_leaves_no_process_and_resumes(victim, model, tmp_path):
    documents = [{"id": i, "text": OVERLAPS[0]["text"] * 10} for i in range(1500)]
    write_json_lines(tmp_path / "in.jsonl", documents)
    command = [sys.executable, "-m", "eventx_spacy", "extract", *TO_FILE, "--model", model]
    run = subprocess.Popen([*command, "--processes", "2"], cwd=tmp_path, stderr=subprocess.PIPE)
    while not any(path.stat().st_size for path in tmp_path.glob("*.partial")):
        assert run.poll() is None
        time.sleep(0.02)
    workers = psutil.Process(run.pid).children()
    if victim == "Ctrl-C twice":
        for _ in range(2):
            run.send_signal(signal.SIGINT)
            time.sleep(0.3)
    else:
        os.kill(run.pid if victim == "command" else workers[0].pid, signal.SIGKILL)
    # The pipe closes only once every worker has ended.
    messages = run.communicate(timeout=60)[1]
    assert run.returncode and (victim != "worker" or b"worker process was killed" in messages)
    subprocess.run(command, cwd=tmp_path, check=True)
    lines = (tmp_path / "out.jsonl").read_bytes().splitlines()
    assert [json.loads(line)["id"] for line in lines] == list(range(1500))
