import csv
import json
import subprocess
import sys

import openpyxl
import pytest

from eventx_spacy.corpora import read_corpus
from eventx_spacy.files import write_json_lines

from .samples import DATA, NEWS, NOTICES, OVERLAPS, ROOT, event, link

TEXT = OVERLAPS[0]["text"]
LINE = json.dumps({"id": "甲", "text": TEXT}, ensure_ascii=False)


def documents(output):
    return [json.loads(line) for line in output.split("\n") if line]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
def test_encodings_and_blank_lines_change_nothing(encoding, extract, tmp_path):
    (tmp_path / "a.txt").write_bytes(TEXT.encode(encoding))
    (tmp_path / "b.jsonl").write_bytes(f"\r\n{LINE}\r\n\r\n".encode(encoding))
    result = extract(".", "-", stdin=LINE.encode(encoding))
    found = documents(result.out)
    assert result.status == 0
    assert [(data["id"], data["text"], len(data["events"])) for data in found] == [
        (id_, TEXT, 3) for id_ in ("a.txt", "甲", "甲")
    ]


def test_plain_text_on_standard_input(extract):
    assert documents(extract("-", stdin=TEXT.encode()).out)[0]["text"] == TEXT


def test_another_encoding_is_named(extract, tmp_path):
    (tmp_path / "a.txt").write_bytes("青川收購白石，遠航回購股份。".encode("big5"))
    assert len(documents(extract("a.txt", "--encoding", "big5").out)[0]["events"]) == 3
    assert "a.txt:1: not valid utf-8" in extract("a.txt", "--encoding", "utf-8").err
    for name in ("klingon", "hex"):
        assert "no encoding is called" in extract("a.txt", "--encoding", name).err


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"text": "坏', "not valid JSON"),
        ("[1]", "one JSON object"),
        ('{"id": "乙"}', """document '乙': "text" is missing"""),
        (json.dumps({"text": "长" * 1_000_001}), "limit of 1,000,000"),
    ],
    ids=["broken", "array", "no text", "too long"],
)
def test_a_bad_line_is_named_and_loses_no_other(line, message, extract, tmp_path):
    (tmp_path / "a.jsonl").write_text(f"{LINE}\n\n{line}\n{LINE}\n", "utf-8")
    result = extract("a.jsonl")
    assert result.status == 1 and "a.jsonl:3: " in result.err and message in result.err
    assert len(documents(result.out)) == 2


@pytest.mark.parametrize("before", [1, 150])
def test_a_bad_byte_spoils_only_its_line(before, extract, tmp_path):
    line = f"{LINE}\n".encode()
    (tmp_path / "a.jsonl").write_bytes(line * before + b'{"text": "\xff"}\n' + line)
    result = extract("a.jsonl")
    assert result.status == 1 and f"a.jsonl:{before + 1}: not valid utf-8" in result.err
    assert len(documents(result.out)) == before + 1


@pytest.mark.parametrize("content", [b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\xff\xfe", bytes(range(128))])
def test_a_binary_file(content, extract, tmp_path):
    (tmp_path / "a.txt").write_bytes(content)
    result = extract("a.txt")
    assert (result.status, result.out) == (1, "") and "a.txt" in result.err


def test_half_a_surrogate_pair_is_replaced_and_reported(extract):
    result = extract("-", stdin=b'{"id": "\\ud83d", "text": "a\\ud83d"}')
    assert documents(result.out) == [{"id": "\ud83d", "text": "a\ufffd", "events": []}]
    assert "surrogate" in result.err


def test_a_failed_run_keeps_the_old_output_and_the_new_results(extract, tmp_path):
    (tmp_path / "a.jsonl").write_text(f"{LINE}\nbroken\n", "utf-8")
    (tmp_path / "out.jsonl").write_text("old")
    failures = [["a.jsonl"], ["missing.txt"], ["a.jsonl", "--model", "no_such"], ["out.jsonl"]]
    for arguments in failures:
        assert extract(*arguments, "--output", "out.jsonl").status == 1
        assert (tmp_path / "out.jsonl").read_text() == "old"
    (partial,) = tmp_path.glob("*.partial")
    assert len(documents(partial.read_text("utf-8"))) == 1


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv", "out.xlsx"])
def test_output_files(name, extract, tmp_path):
    (tmp_path / "a.txt").write_text(TEXT, "utf-8")
    for _ in range(2):
        assert extract(".", "--output", name) == (0, "", "")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.txt", name]
    if name == "out.jsonl":
        (data,) = read_corpus(name)
        found = [(e["type"], e["trigger"]["text"]) for e in data["events"]]
    else:
        header, *rows = (
            csv.reader((tmp_path / name).read_text("utf-8-sig").splitlines())
            if name == "out.csv"
            else openpyxl.load_workbook(name).active.values
        )
        found = [(row[header.index("类型")], row[header.index("触发词")]) for row in rows]
    assert sorted(found) == [("投资", "收购"), ("转让", "回购"), ("转让", "收购")]


def test_convert_counts_what_it_did(eventx, tmp_path):
    result = eventx(
        "convert",
        "--from",
        "duee",
        DATA / "formats/duee/dev.json",
        "--output",
        tmp_path / "a.jsonl",
    )
    assert "2 documents; 4 events; 9 arguments" in result.err
    assert "Repaired: 1 offsets moved" in result.err and "dev.json:1: '岚溪电子'" in result.err


def test_a_split_keeps_every_document_and_copies_together(eventx, tmp_path):
    data = [{"id": i, "text": str(i % 20), "events": []} for i in range(40)] + [{"text": "未标注"}]
    write_json_lines(tmp_path / "a.jsonl", data)
    eventx(
        "convert",
        "--from",
        "eventx",
        tmp_path / "a.jsonl",
        "--split",
        "80/10/10",
        "--output",
        tmp_path / "c",
    )
    parts = [
        read_corpus(tmp_path / f"c/{name}.jsonl") for name in ("train", "dev", "test", "unlabelled")
    ]
    assert list(map(len, parts)) == [32, 4, 4, 1]
    assert sum(len({d["text"] for d in part}) for part in parts) == 21


def test_evaluate(eventx, model, tmp_path):
    gold = {
        "id": "甲",
        "text": TEXT,
        "events": [OVERLAPS[0]["events"][0], event(TEXT, "投资", "回购")],
    }
    write_json_lines(path := tmp_path / "gold.jsonl", [gold])
    eventx("extract", path, "--model", model, "--output", tmp_path / "found.jsonl")
    for source in (["--model", model], ["--predictions", tmp_path / "found.jsonl"]):
        result = eventx("evaluate", path, *source, "--output", tmp_path / "scores.json")
        scores = json.loads((tmp_path / "scores.json").read_bytes())
        assert (scores["trigger"]["p"], scores["trigger"]["r"]) == (33.33, 50)
        assert "投资/买方" in result.out and "1 of 3" in result.out
    write_json_lines(path, [gold | {"text": TEXT[1:]}])
    assert "gold.jsonl:1: document '甲': the span" in eventx("evaluate", path, "--model", model).err


def test_check(eventx, tmp_path):
    text = "青川发文。今日。收购白石。"
    far = {"text": text, "events": [event(text, "投资", "收购", 买方="青川")]}
    write_json_lines(tmp_path / "train.jsonl", [*NEWS, *NOTICES[:2], far])
    write_json_lines(tmp_path / "dev.jsonl", NEWS[:1])
    result = eventx("check", tmp_path)
    assert result.status == 0
    for part in (
        "行动/Subject",
        "event 投资: 1",
        "across splits",
        "1 arguments too far",
        "eventx_record_decoder",
    ):
        assert part in result.out
    write_json_lines(tmp_path / "test.jsonl", [far | {"id": "坏", "text": text[1:]}] * 2)
    result = eventx("check", tmp_path)
    assert result.status == 1 and "test.jsonl:2: document '坏': the span" in result.out


def test_show_prints_events_a_chain_and_records(eventx):
    result = eventx("show", ROOT / "assets/examples")
    for part in ("质权人: 远航证券", "planned", "侧翻 → 受伤", "EquityPledge", "3,500,000股"):
        assert part in result.out
    assert (
        "出质人（机构）"
        in eventx("show", ROOT / "assets/examples", "--enable", "finance_events").out
    )


def test_the_catch_all_type_is_shown_only_in_a_causal_link(eventx, tmp_path):
    text = "刹车失灵，货车侧翻，司机下车。"
    events = [event(text, *pair) for pair in (("其他", "失灵"), ("事故", "侧翻"), ("其他", "下车"))]
    data = {"text": text, "events": events, "relations": [link("CAUSES", 0, 1)]}
    write_json_lines(tmp_path / "a.jsonl", [data])
    shown = eventx("show", tmp_path / "a.jsonl").out
    assert "失灵" in shown and "下车" not in shown


def test_a_missing_gpu_stops_training_at_once(eventx, tmp_path):
    result = eventx("train", tmp_path, "--gpu-id", 99)
    assert result.status == 1 and "cupy" in result.err


@pytest.mark.parametrize("word", ["--help", "types"])
def test_help_and_types_import_neither_spacy_nor_torch(word):
    script = f"""
import sys, eventx_command
sys.argv = ["eventx", "{word}"]
try:
    eventx_command.main()
finally:
    assert not {{"spacy", "torch"}} & sys.modules.keys()
"""
    assert b"record" in subprocess.check_output([sys.executable, "-c", script])


def test_no_file_is_read_twice(eventx, model, tmp_path):
    (path := tmp_path / "a.txt").write_text("青川收购白石。", "utf-8")
    eventx("extract", tmp_path, path, "--model", model, "--output", tmp_path / "o.jsonl")
    assert len((tmp_path / "o.jsonl").read_bytes().splitlines()) == 1
    once = eventx("show", path, "--model", model).out
    assert eventx("show", tmp_path, "--model", model).out == once
    path.unlink()
    assert eventx("show", tmp_path, "--model", model).out == once
