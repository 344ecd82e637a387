"""What training on a few sentences may not do, and what its scores may not claim."""

import gzip
import json
import re

import pytest
import spacy
from spacy.cli.evaluate import evaluate as spacy_evaluate

from eventx_spacy import to_dict
from eventx_spacy.files import write_json_lines
from eventx_spacy.training.background import background

from .samples import OVERLAPS, ROOT, event

PACKAGED = ROOT / "eventx_spacy/data/background.jsonl.gz"
FIRMS = ["青川汽车", "岚溪电子", "栖鹭科技", "白石集团", "远航物流"]


def sentence(text, kind, trigger, **roles):
    return {"text": text, "events": [event(text, kind, trigger, **roles)]}


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    """A new type with roles of its own, and a ready type with one of its roles. No negatives."""
    data = []
    for i, firm in enumerate(FIRMS, 2):
        data += [
            sentence(f"{firm}宣布搬迁总部。", "搬迁", "搬迁", 公司=firm),
            sentence(f"{i}月，{firm}迁往江北新区。", "搬迁", "迁往", 公司=firm, 新址="江北新区"),
            sentence(f"{firm}召回{i}万台电暖器。", "召回", "召回", 厂家=firm),
        ]
    write_json_lines((folder := tmp_path_factory.mktemp("corpus")) / "train.jsonl", data)
    write_json_lines(folder / "dev.jsonl", data[:2])
    return folder


def test_a_few_sentences_harm_nothing_else(eventx, ready, corpus):
    result = eventx("train", corpus, "--output", corpus)
    assert "too few in dev" in result.err and not re.search(r"_f \d", result.err)
    assert "召回 is now found by `events`, with 厂家, Object" in result.err
    nlp = spacy.load(corpus / "model")
    assert [e.type for e in nlp("东岭银行迁往南浦大厦。")._.events] == ["搬迁"]
    for other in (
        "该协议被仲裁认定无效。",
        "东岭银行公布了年报。",
        "柳湾镇一间仓库起火，造成两人受伤。",
    ):
        assert to_dict(nlp(other))["events"] == to_dict(ready(other))["events"]
    text = "昨日，东岭电器召回3万台空调。"
    (recall,), (before,) = nlp(nlp(text))._.events, ready(text)._.events
    kept = [(a.role, a.text) for a in recall.arguments if a.by == "news_arguments"]
    assert recall.by == "events" and ("Time", "昨日") in kept
    assert kept == [(a.role, a.text) for a in before.arguments if a.role != "Subject"]


def test_our_negatives_leave_out_what_may_be_the_users_type():
    given = [sentence("甲厂裁员。", "Layoff", "裁员")]
    plain, careful = (
        {data["text"] for data in background(given, "events", kin)} for kin in (set(), {"裁员"})
    )
    assert len(careful) > 1000 and not any("裁员" in text for text in plain)
    ours = map(json.loads, gzip.decompress(PACKAGED.read_bytes()).splitlines())
    layoffs = {data["text"] for data in ours if any(e["type"] == "裁员" for e in data["events"])}
    assert plain & layoffs and not careful & layoffs


def test_the_packaged_negatives_are_our_own_labels():
    folder = ROOT / "pipelines/zh_eventx/labels/train"
    ours = b"".join((folder / f"{name}.jsonl.gz").read_bytes() for name in ("written", "composed"))
    assert gzip.decompress(PACKAGED.read_bytes()) == gzip.decompress(ours)


def scores(eventx, folder, gold, *options):
    write_json_lines(folder / "gold.jsonl", gold)
    result = eventx("evaluate", folder / "gold.jsonl", "--output", folder / "s.json", *options)
    return json.loads((folder / "s.json").read_bytes()), result.out


def test_false_events_of_a_trained_type_count(eventx, model, tmp_path):
    first = OVERLAPS[0]
    gold = [first | {"events": [e for e in first["events"] if e["type"] == "投资"]}]
    found, shown = scores(eventx, tmp_path, gold, "--model", model)
    assert (found["trigger"]["hits"], found["trigger"]["predicted"]) == (1, 3)
    assert "1 of 3" in shown and "100.0" not in shown
    found, _ = scores(eventx, tmp_path, [first | {"events": []}], "--model", model)
    assert (found["trigger"]["gold"], found["trigger"]["predicted"]) == (0, 3)


def test_predictions_without_ids_are_paired_in_order(eventx, tmp_path):
    gold = [OVERLAPS[0], OVERLAPS[0] | {"events": []}, OVERLAPS[1]]
    write_json_lines(path := tmp_path / "found.jsonl", gold)
    for named in (gold, [data | {"id": i} for i, data in enumerate(gold)]):
        assert scores(eventx, tmp_path, named, "--predictions", path)[0]["trigger"]["f"] == 100


def test_spacy_evaluate_prints_our_scores(eventx, model, tmp_path, capsys):
    write_json_lines(tmp_path / "gold.jsonl", OVERLAPS)
    eventx("convert", "--from", "eventx", tmp_path / "gold.jsonl", "--output", tmp_path / "g.spacy")
    spacy_evaluate(str(model), tmp_path / "g.spacy", silent=False)
    rows = [line.split() for line in capsys.readouterr().out.splitlines()]
    assert ["trigger", *["100.00"] * 3] in rows and ["argument", *["100.00"] * 3] in rows
