"""Results come as the input does, and eventx leaves the program around it alone."""

import json
import os
import subprocess
import sys

import pytest

from eventx_spacy.pipeline import TableTagger

from .samples import DATA, OVERLAPS

TEXT = OVERLAPS[0]["text"]


@pytest.mark.parametrize("processes", ["1", "2"])
def test_standard_input_is_answered_as_it_comes(processes, model):
    command = [sys.executable, "-m", "eventx_spacy", "extract", "-", "--model", model]
    pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
    with subprocess.Popen([*command, "--processes", processes], bufsize=0, **pipes) as run:
        for i in range(2):
            run.stdin.write(f'{{"id": {i}, "text": "{TEXT}"}}\n'.encode("gb18030"))
            answer = json.loads(run.stdout.readline())
            assert (answer["id"], answer["text"]) == (i, TEXT)
        run.stdin.close()
    assert run.returncode == 0


def test_pipe_reads_no_further_than_its_batch(ready):
    texts = iter([TEXT] * 50)
    next(ready.pipe(texts, batch_size=4))
    assert len(list(texts)) == 46


def test_a_bad_doc_costs_only_itself(ready, monkeypatch):
    make_items, skipped = TableTagger.make_items, []

    def failing(pipe, doc):
        assert doc.text != "坏"
        return make_items(pipe, doc)

    monkeypatch.setattr(TableTagger, "make_items", failing)
    pipe = ready.get_pipe("news_arguments")
    monkeypatch.setattr(pipe, "error_handler", lambda *given: skipped.extend(given[2]), False)
    assert len(list(ready.pipe([TEXT, "坏", TEXT, TEXT]))) == 3
    assert [doc.text for doc in skipped] == ["坏"]


OWN = "Doc.set_extension('events', default='mine')"
BLANK = "nlp = spacy.blank('en')"


@pytest.mark.parametrize("steps", [(OWN, BLANK), (BLANK, OWN)])
def test_another_program_keeps_its_extension(steps):
    program = ["import os, spacy", "from spacy.tokens import Doc", *steps]
    program += ["print(nlp('a')._.events)", "nlp.add_pipe('eventx_trigger_tagger')"]
    run = subprocess.run([sys.executable, "-c", "\n".join(program)], capture_output=True, text=True)
    assert run.stdout == "mine\n" and "Doc._.events is already set" in run.stderr


HOST = """
import os, threading, spacy, torch
torch.set_num_threads(3)
nlp, environment = spacy.load("zh_eventx"), dict(os.environ)
assert all(doc._.events for doc in nlp.pipe(f"第{i}号仓库起火，造成两人受伤。" for i in range(300)))
assert any(thread.name.startswith("eventx") for thread in threading.enumerate())
print(torch.get_num_threads(), environment == os.environ, flush=True)
threading.Thread(target=lambda: print(torch.get_num_threads())).start()
"""


def test_the_host_keeps_its_settings_and_the_runtime_keeps_no_telemetry(tmp_path):
    """With telemetry on, ONNX Runtime stores a device id and its reports in the user's cache."""
    environment = {k: v for k, v in os.environ.items() if k not in ("CI", "ORT_DISABLE_TELEMETRY")}
    environment |= dict.fromkeys(("HOME", "XDG_CACHE_HOME"), str(tmp_path))
    shown = subprocess.check_output([sys.executable, "-c", HOST], env=environment, text=True)
    assert shown.split() == ["3", "True", "3"]
    assert list(tmp_path.rglob("*onnxruntime*")) == []


def test_show_on_a_console_that_lacks_some_characters(model):
    command = [sys.executable, "-m", "eventx_spacy", "show", "-", "--model", model]
    line = json.dumps({"id": (DATA / "files/rare.txt").read_text("utf-8"), "text": TEXT})
    environment = os.environ | {"PYTHONIOENCODING": "gbk"}
    run = subprocess.run(command, input=line.encode(), capture_output=True, env=environment)
    assert run.returncode == 0 and "收购" in run.stdout.decode("gbk")
