"""A real server on a free port of the loopback, with a tiny model."""

import io
import json
import re
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from typing import NamedTuple

import openpyxl
import pytest
import uvicorn

from eventx_spacy import from_dict, to_dict
from eventx_spacy.engines.extractor import Extractor
from eventx_spacy.server import bodies, guards
from eventx_spacy.server.app import make_app

from .samples import DATA, OVERLAPS
from .test_render import ATTACK, tab  # noqa: F401

TEXT = OVERLAPS[0]["text"]
LIMITS = guards.Limits(bytes=200_000, characters=60_000, documents=20, queue=8)


class Answer(NamedTuple):
    status: int
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


def call(port, path, body=None, **headers):
    if isinstance(body, dict | list):
        body = json.dumps(body)
    connection = HTTPConnection("127.0.0.1", port, timeout=60)
    connection.request("GET" if body is None else "POST", path, body, headers)
    with connection.getresponse() as response:
        answer = Answer(response.status, response.read())
    connection.close()
    return answer


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.fixture(scope="module")
def extractor(model):
    return Extractor(str(model))


@pytest.fixture
def port(extractor):
    app = make_app(extractor, LIMITS, ["127.0.0.1"])
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, access_log=False))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        (thread := threading.Thread(target=server.run, args=([listener],))).start()
        yield listener.getsockname()[1]
        server.should_exit = True
        thread.join()


@pytest.fixture
def held(port, extractor, monkeypatch):
    """The model waits until this is set. `held.batches` has the ids of each batch."""
    gate, results = threading.Event(), extractor.results
    gate.batches = []

    def waiting(chunk):
        gate.batches.append([data.get("id") for _, data in chunk])
        gate.wait(60)
        return results(chunk)

    monkeypatch.setattr(extractor, "results", waiting)
    yield gate
    gate.set()


def test_the_answer_is_the_pipeline_s(port, extractor):
    data = {"id": 7, "date": "2024-05-09", "meta": {"来源": "晚报"}, "text": TEXT}
    expected = to_dict(extractor.nlp(from_dict(extractor.nlp, data)))
    assert expected["events"] and call(port, "/extract", data).json == expected
    assert call(port, "/extract", [data]).json == [expected]
    assert call(port, "/extract", []).json == []
    odd = call(port, "/extract", {"id": "\ud83d", "text": "\ud83d", "来源": float("nan")}).json
    assert (odd["id"], odd["text"], odd["meta"]) == ("\ud83d", "\ufffd", {"来源": None})


def test_types_filters_and_docs(port):
    assert {row["type"] for row in call(port, "/types").json} == {"投资", "转让"}
    found = call(port, "/extract?types=%E6%8A%95%E8%B5%84", {"text": TEXT}).json
    assert [event["type"] for event in found["events"]] == ["投资"]
    assert (
        "nope"
        in call(port, "/extract?types=nope&types=%E6%8A%95%E8%B5%84", {"text": TEXT}).json["detail"]
    )
    paths = call(port, "/openapi.json").json["paths"]
    assert paths.keys() == {"/extract", "/read", "/types", "/health"}


@pytest.mark.parametrize(
    "body, status, cause",
    [
        (b"{", 400, "not JSON"),
        ('{"text": "起火"}'.encode("gbk"), 400, "UTF-8"),
        (b"[" * 100_000, 400, "not JSON"),
        (b"null", 422, "must be an object"),
        ({}, 422, "text: field required"),
        ([{"text": "a"}, {"text": 1}], 422, "document 1: text"),
        ({"text": "a", "date": "2024-13-45"}, 422, "date"),
        ({"text": "a", "meta": 1}, 422, "meta"),
        ({"text": "a" * 60_001}, 413, "60,000 characters"),
        ([{"text": ""}] * 21, 413, "20 documents"),
        (b" " * 5_000_000, 413, "200,000 bytes"),
        ((b" " * 100_000,) * 3, 413, "200,000 bytes"),
    ],
    ids=range(12),
)
def test_a_bad_request_is_told_why(port, body, status, cause):
    answer = call(port, "/extract", body)
    assert answer.status == status and cause in answer.json["detail"]
    assert call(port, "/health").json["queue"] == 0


def test_a_stalled_upload_gives_up_its_place(port, monkeypatch):
    monkeypatch.setattr(guards, "_UPLOAD_SECONDS", 0.05)
    assert call(port, "/extract", b"{", **{"Content-Length": "9"}).status == 408


def test_other_sites_are_refused(port):
    for status, headers in [
        (400, {"Host": "other.example"}),
        (403, {"Origin": "https://other.example"}),
        (403, {"Origin": "null"}),
        (403, {"Sec-Fetch-Site": "same-site"}),
        (200, {"Origin": f"http://127.0.0.1:{port}"}),
    ]:
        assert call(port, "/extract", {"text": TEXT}, **headers).status == status


def test_requests_share_a_batch_fail_alone_and_fill_the_queue(port, held, extractor, monkeypatch):
    monkeypatch.setattr(extractor.nlp, "max_length", 100)
    sent = [{"id": i, "text": TEXT * (20 if i == 3 else 1)} for i in range(8)]
    with ThreadPoolExecutor(8) as pool:
        first = pool.submit(call, port, "/extract", sent[0])
        wait_for(lambda: held.batches)
        rest = pool.map(lambda data: call(port, "/extract", data), sent[1:])
        wait_for(lambda: call(port, "/health").json["queue"] == 8)
        assert call(port, "/extract", sent[0]).status == 503
        held.set()
    assert [a.json.get("id", a.status) for a in (first.result(), *rest)] == [
        0,
        1,
        2,
        422,
        4,
        5,
        6,
        7,
    ]
    assert sorted(held.batches[1]) == list(range(1, 8))


def test_a_long_request_takes_turns(port, held):
    long = [{"id": i, "text": " " * 24_000} for i in "ab"]
    with ThreadPoolExecutor(2) as pool:
        pool.submit(call, port, "/extract", long)
        wait_for(lambda: held.batches)
        pool.submit(call, port, "/extract", {"id": "short", "text": TEXT})
        wait_for(lambda: call(port, "/health").json["queue"] == 2)
        held.set()
    assert sum(held.batches, []) == ["a", "short", "b"]


def test_a_fault_of_ours_logs_no_text(port, monkeypatch, caplog):
    monkeypatch.setattr(bodies, "as_page", lambda results: int(next(results)["text"]))
    assert call(port, "/extract?format=html", {"text": TEXT}).status == 500
    assert "ValueError" in caplog.text and TEXT not in caplog.text


def test_files_are_read_and_nothing_is_left(port, monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    found = call(port, "/read?name=../a.pdf", (DATA / "articles/t03.pdf").read_bytes()).json
    assert [data["id"] for data in found["documents"]] == ["../a.pdf"]
    rows = f'{{"text": "{TEXT}", "date": "五月", "备注": "=1+1"}}\n{{"text": null}}'.encode()
    found = call(port, "/read?name=a.jsonl", rows).json
    assert [problem.split(":")[0] for problem in found["problems"]] == ["a.jsonl"] * 2
    book = call(port, "/extract?format=xlsx", found["documents"]).body
    cells = [c for row in openpyxl.load_workbook(io.BytesIO(book)).worksheets[0] for c in row]
    assert {cell.data_type for cell in cells if cell.value == "=1+1"} == {"s"}
    for name, body in [("a.pdf", b"%PDF-1.4"), ("a.docx", b"PK"), ("a.txt", b"")]:
        answer = call(port, f"/read?name={name}", body)
        assert answer.status == 422 and answer.json["detail"].startswith(f"{name}: ")
    assert list(tmp_path.iterdir()) == []


def test_a_port_in_use(eventx, port):
    result = eventx("serve", "--port", port)
    assert result.status == 1 and f"cannot listen on 127.0.0.1:{port}" in result.err


@pytest.mark.slow
def test_the_command_says_only_where_it_listens(model, tmp_path):
    (types := tmp_path / "types.yml").write_text("- 搬迁", "utf-8")
    command = [sys.executable, "-m", "eventx_spacy", "serve", "--model", model, "--port", "0"]
    command += ["--define", types]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, text=True, **pipes) as server:
        try:
            port = int(re.search(r"http://127\.0\.0\.1:(\d+)", server.stdout.readline())[1])
            assert call(port, "/extract", {"text": TEXT}).json["events"]
            assert call(port, "/read?name=a.csv", b"text,date\nx,May").json["problems"]
            assert call(port, "/health", Host="other.example").status == 400
            assert "搬迁" in call(port, "/types").body.decode()
        finally:
            server.send_signal(signal.SIGINT)
        assert server.stdout.read().strip() == ""


@pytest.mark.slow
def test_in_a_browser(port, tab):  # noqa: F811
    tab.goto(home := f"http://127.0.0.1:{port}/")
    tab.fill("#text", f"{TEXT}\n{ATTACK}")
    tab.click("#run")
    assert ATTACK in tab.inner_text("article") and tab.locator(".trigger").count()
    files = [[f"{ATTACK}.txt", TEXT], [f"{ATTACK}.pdf", "%PDF-1.4"]]
    dropped = tab.evaluate_handle(
        """(files) => { const data = new DataTransfer();
        for (const [name, text] of files) data.items.add(new File([text], name)); return data; }""",
        files,
    )
    tab.dispatch_event("body", "drop", {"dataTransfer": dropped})
    with tab.expect_download() as download:
        tab.click("#sheet")
    sheet = openpyxl.load_workbook(io.BytesIO(download.value.path().read_bytes())).worksheets[0]
    assert sheet["A2"].value == tab.inner_text("h2").strip() == files[0][0]
    assert files[1][0] in tab.inner_text("#problems") and tab.locator("img").count() == 0
    tab.click("text=API 文档")
    tab.click("text=/extract")
    tab.wait_for_selector("text=青川汽车")
    assert [url for url in tab.requests if not url.removeprefix("blob:").startswith(home)] == []
