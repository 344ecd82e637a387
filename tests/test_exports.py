"""What annotation tools really export, and the pre-annotations that we write for them."""

import json
from xml.etree import ElementTree

import pytest

from eventx_spacy import EventxError, corpora
from eventx_spacy.corpora import Source, read_corpus
from eventx_spacy.corpora.answers import place_answers
from eventx_spacy.files import write_json_lines

from .samples import DATA, link

EXPORTS = DATA / "exports"
TOOLS = {"doccano": "tasks.jsonl", "label_studio": "tasks.json"}


def read(name, path):
    source = Source(path)
    return [data for _, data in corpora.read(name, source)], source


def fire(text):
    return [place_answers(text, "火灾", "起火", {"地点": [text[:3]]})]


def lines(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


@pytest.mark.parametrize(
    ("name", "file", "size", "skipped"),
    [
        ("doccano", "doccano_team.zip", 6, {}),
        ("doccano", "doccano_blank_span.jsonl", 2, {"bad spans": 1}),
        ("doccano", "doccano_norel.jsonl", 1, {}),
        ("doccano", "doccano_json_dir", 1, {}),
        ("brat", "brat_rel_style", 1, {}),
        ("label_studio", "ls_min.json", 1, {}),
        ("label_studio", "ls_wrong_text_field.json", 1, {}),
        ("label_studio", "ls_truth.json", 1, None),
    ],
)
def test_each_text_gets_its_event(name, file, size, skipped):
    found, source = read(name, EXPORTS / file)
    assert len(found) == size
    assert all(data["events"] == fire(data["text"]) for data in found)
    assert skipped is None or +source.skipped == skipped


@pytest.mark.parametrize(
    ("file", "message"), [("ls_url.json", "text's address"), ("ls_hypertext.json", "hypertext")]
)
def test_spans_with_no_plain_text_are_refused(file, message):
    with pytest.raises(EventxError, match=f"{file}: task 1: .*{message}"):
        read("label_studio", EXPORTS / file)


def test_named_ends_and_window_ids():
    (found,), _ = read("brat", EXPORTS / "brat_named_ends")
    assert found["relations"] == [link(kind, 0, 1) for kind in ("BEFORE", "CAUSES", "LEADS")]
    assert read("oneie", EXPORTS / "oneie_wnd.jsonl")[0][0]["id"] == "d-0"


def test_the_majority_of_a_team_wins_and_the_rest_are_listed(tmp_path):
    for member, kind in {"a": "爆炸", "b": "火灾", "c": "火灾"}.items():
        line = {"id": 7, "text": "仓库起火", "label": [[2, 4, f"{kind}触发词"]]}
        write_json_lines(tmp_path / f"{member}.jsonl", [line])
    (found,), source = read("doccano", tmp_path)
    assert found["events"][0]["type"] == "火灾"
    assert len(source.skips) == 1 and "a.jsonl:1: document 7 disagrees" in source.skips[0]


def test_losing_every_label_is_an_error_that_lists_all(eventx, tmp_path):
    given = [{"id": i, "text": "起火", "label": [[5, 7, "火灾触发词"]]} for i in range(12)]
    write_json_lines(tmp_path / "a.jsonl", given)
    result = eventx("convert", "--from", "doccano", tmp_path, "--output", tmp_path / "b.jsonl")
    assert result.status == 1 and not (tmp_path / "b.jsonl").exists()
    assert all(f"a.jsonl:{line}: " in result.err for line in range(1, 13))


def gold():
    text = "🔥𠮷安拟收购\n甲厂和乙厂，随后裁员。"
    events = [
        place_answers(text, "收购", "收购", {"买方": ["𠮷安"], "卖方": ["甲厂"]}, "planned"),
        place_answers(text, "收购", "收购", {"买方": ["𠮷安"], "卖方": ["乙厂"]}, "happened"),
        place_answers(text, "裁员", "裁员", {"谁": ["𠮷安"], "R&D": ["𠮷安"]}, "negated"),
    ]
    events[2]["arguments"][0]["filled_from"] = 1
    links = [link("BEFORE", 1, 2), link("CAUSES", 1, 2)]
    mixed = [place_answers("起火爆炸", "火灾", "起火", {}, "happened")]
    mixed += [place_answers("起火爆炸", "爆炸", "爆炸", {})]
    return [
        {"id": "甲", "date": "2024-05-09", "text": text, "events": events, "relations": links},
        {"id": 2, "meta": {"来源": "报"}, "text": "起火爆炸", "events": mixed, "relations": []},
        {"id": "丙", "text": "天晴。", "events": [], "relations": []},
    ]


@pytest.fixture
def tasks(eventx, tmp_path):
    def write(tool):
        found = gold()
        found[0]["events"][2]["score"], found[1]["events"][0]["score"] = 0.6, 0.9
        found[2]["records"] = [{"type": "天气", "arguments": []}]
        write_json_lines(tmp_path / "found.jsonl", found[::-1])
        output = tmp_path / TOOLS[tool]
        result = eventx("convert", tmp_path / "found.jsonl", "--to", tool, "--output", output)
        assert "1 records" in result.err
        return output

    return write


@pytest.mark.parametrize("tool", TOOLS)
def test_predictions_read_back_least_certain_first(tool, tasks, eventx, tmp_path):
    result = eventx("convert", "--from", tool, tasks(tool), "--output", tmp_path / "back.jsonl")
    assert read_corpus(tmp_path / "back.jsonl") == gold()
    assert "Skipped: nothing" in result.err
    assert ("3 tasks that nobody has annotated" in result.err) == (tool == "label_studio")


def test_doccano_gets_its_own_offsets_and_ids_unique_in_the_file(tasks):
    written = lines(tasks("doccano"))
    first = written[0]["entities"][0]
    assert (first["label"], first["start_offset"], first["end_offset"]) == ("收购触发词", 6, 8)
    ids = [entity["id"] for line in written for entity in line["entities"]]
    assert len(ids) == len(set(ids))


def test_the_config_fits_and_a_correction_wins(tasks, tmp_path):
    written = json.loads((path := tasks("label_studio")).read_bytes())
    (prediction,) = written[0]["predictions"]
    assert prediction["score"] == 0.6
    known = {tag.get("value") for tag in ElementTree.parse(tmp_path / "tasks.config.xml").iter()}
    assert {n for r in prediction["result"] for n in r.get("value", r)["labels"]} <= known
    kept = [r for r in prediction["result"] if r.get("id") == "s2"]
    written[0]["annotations"] = [{"result": kept}]
    written[1]["annotations"] = [{"result": [], "was_cancelled": True}]
    path.write_text(json.dumps(written))
    found, _ = read("label_studio", path)
    assert [(e["type"], e["status"]) for e in found[0]["events"]] == [("裁员", "happened")]
    assert [(data["id"], "events" in data) for data in found[1:]] == [(2, False), ("丙", False)]


@pytest.mark.parametrize(
    ("options", "message"),
    [(["--to", "doccano"], "also an input"), (["--to", "brat"], "--to must"), ([], "--from")],
)
def test_refusals_leave_the_input(options, message, eventx, tmp_path):
    write_json_lines(path := tmp_path / "a.jsonl", gold())
    assert message in eventx("convert", path, "--output", path, *options).err
    assert lines(path) == gold()


def test_the_annotations_of_a_task_vote(tmp_path):
    def marking(start):
        value = {"start": start, "end": start + 2, "labels": ["火灾触发词"]}
        return {"result": [{"id": "a", "type": "labels", "value": value}]}

    annotations = [{"result": []}, marking(0), marking(2), marking(2)]
    task = {"id": 1, "data": {"text": "仓库起火"}, "annotations": annotations}
    (path := tmp_path / "a.json").write_text(json.dumps([task]))
    ((_, data),) = corpora.read("label_studio", source := corpora.Source(path))
    assert data["events"][0]["trigger"]["text"] == "起火" and len(source.skips) == 2


def test_brat_lists_a_status_that_is_not_known(tmp_path):
    (tmp_path / "a.txt").write_text("仓库起火", "utf-8")
    lines = ["T1\t火灾 2 4\t起火", "T2\t地点 0 2\t仓库", "E1\t火灾:T1 Arg0:T2", "E2\t事故:T1"]
    lines += ["A1\tStatus E1 待核实", "A2\tNegation E2"]
    (tmp_path / "a.ann").write_text("\n".join(lines), "utf-8")
    ((_, data),) = corpora.read("brat", source := corpora.Source(tmp_path))
    assert [e.get("status") for e in data["events"]] == [None, "negated"]
    assert data["events"][0]["arguments"][0]["role"] == "Arg0" and "待核实" in source.skips[0]


def test_a_doccano_export_is_not_taken_for_our_format(eventx, tmp_path):
    (path := tmp_path / "a.jsonl").write_text('{"text": "ab", "label": [[0, 2, "x"]]}')
    assert "--from" in eventx("check", path).err
