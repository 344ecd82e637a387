import json
import random
import runpy
import shutil
import subprocess
import sys
import zipfile
from collections import defaultdict

import pytest
import spacy
from spacy.cli.debug_config import debug_config
from spacy.cli.debug_data import debug_data
from spacy.cli.train import train as spacy_train

from eventx_spacy import __version__, define, to_dict
from eventx_spacy.annotations.validate import validate
from eventx_spacy.corpora import read_corpus
from eventx_spacy.files import write_json_lines
from eventx_spacy.training import edits, held_out
from eventx_spacy.training.plan import parts_for

from .samples import COMPONENTS, NEWS, NOTICES, OVERLAPS, ROOT, event, record

CONFIGS = ROOT / "configs" / "compact"


def overrides(folder, data, steps):
    write_json_lines(path := folder / "data.jsonl", data)
    return {
        "paths.train": str(path),
        "paths.dev": str(path),
        "training.max_steps": steps,
        "training.eval_frequency": 2,
    }


@pytest.mark.parametrize(
    ("config", "data"),
    [(f"{kind}/{c.name}", c.data) for kind in ("compact", "shared") for c in COMPONENTS]
    + [(f"english/{name}", NEWS) for name in ("temporal_linker", "causal_tagger")],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_configs_run_with_spacy_train(config, data, tmp_path):
    spacy_train(ROOT / f"configs/{config}.cfg", tmp_path, overrides=overrides(tmp_path, data, 2))
    nlp = spacy.load(tmp_path / "model-best")
    assert nlp.meta["performance"][f"{nlp.pipe_names[0]}_loss"] > 0


@pytest.mark.parametrize("folder", [CONFIGS.parent, ROOT / "pipelines/zh_eventx/configs"])
def test_the_configs_are_what_the_template_gives(folder):
    written = dict(
        runpy.run_path(ROOT / "scripts/make_configs.py")["configs"](folder / "variants.yml")
    )
    kept = set(folder.rglob("*.cfg")) - {folder / "template.cfg"}
    assert written == {path: path.read_text("utf-8") for path in kept}
    for path in written:
        debug_config(path)


@pytest.mark.parametrize("component", COMPONENTS, ids=lambda component: component.name)
def test_configs_pass_debug_data(component, tmp_path, capsys):
    settings = overrides(
        tmp_path, [d | {"text": d["text"] + "好" * i} for i in range(60) for d in component.data], 2
    )
    debug_data(CONFIGS / f"{component.name}.cfg", config_overrides=settings, silent=False)
    assert "Pipeline can be initialized with data" in capsys.readouterr().out


def test_predicted_links_come_from_a_linker_that_did_not_see_the_document(tmp_path, monkeypatch):
    documents = [NEWS[i % 2] | {"id": i} for i in range(6)]

    def train(config, output, gpu_id):
        return [data["id"] for data in read_corpus(config["paths"]["train"])]

    monkeypatch.setattr(held_out, "train_component", train)
    monkeypatch.setattr(
        held_out, "with_predicted_links", lambda seen, docs: [(d["id"], seen) for d in docs]
    )
    config = spacy.util.load_config(CONFIGS / "temporal_linker.cfg")
    linked = held_out.cross_predict(config, documents, tmp_path)
    assert [id_ for id_, _ in linked] == list(range(6))
    assert all(id_ not in seen and len(seen) == 3 for id_, seen in linked)


def test_only_components_with_labels_are_trained():
    triggers = {"text": "起火", "events": [event("起火", "火", "起火")]}
    assert [p.config for p in parts_for([triggers])] == ["trigger_tagger"]
    assert [p.config for p in parts_for([triggers, *OVERLAPS, *NOTICES])] == [
        "table_tagger",
        "record_decoder",
    ]
    assert [p.name for p in parts_for(NEWS)] == [
        "events",
        "fills",
        "temporal_links",
        "causal_links",
    ]


def test_swapping_keeps_labels_on_their_values():
    documents = read_corpus(ROOT / "assets/sample.jsonl")
    pool = defaultdict(list)
    for kind, value in (pair for data in documents for pair in edits.values_of(data)):
        pool[kind].append(value)
    random.seed(0)
    changed = 0
    for data in documents:
        triggers, text = [e["trigger"]["text"] for e in data["events"]], data["text"]
        validate(edits.apply_edits(data, edits.swap_values(data, pool, 1.0)))
        assert [e["trigger"]["text"] for e in data["events"]] == triggers
        assert all(
            any(value in values for values in pool.values()) for _, value in edits.values_of(data)
        )
        changed += data["text"] != text
    assert changed > 130


def test_numbers_are_restyled_with_their_value_kept():
    found = set()
    for seed in range(20):
        random.seed(seed)
        text = "2023年质押12780000股。"
        data = {"text": text, "records": [record(text, "质押", 数量="12780000股")]}
        found.add(
            edits.apply_edits(data, edits.restyle_numbers(data))["records"][0]["arguments"][0][
                "text"
            ]
        )
    assert found == {"12780000股", "12,780,000股", "1278万股", "1,278万股"}


def test_new_types_leave_the_old_ones_as_they_were(eventx, ready, tmp_path):
    text = "青川实业以3亿元收购白石科技60%的股权，并将1200万股质押给远航证券。"
    data = [
        {
            "text": text,
            "events": [
                event(text, "并购", "收购", 买方="青川实业"),
                event(text, "质押", "质押", number="1200万"),
            ],
        }
    ]
    for split in ("train", "dev"):
        write_json_lines(tmp_path / f"{split}.jsonl", data * 4)
    result = eventx("train", tmp_path, "--output", tmp_path, "--configs", CONFIGS, "--steps", 60)
    assert "质押 is now found by `events`, with number" in result.err
    nlp = spacy.load(tmp_path / "model")

    def by(name, doc):
        return [e for e in to_dict(doc)["events"] if e["by"] == name]

    assert not by("news_triggers", nlp(text))
    other = "柳湾镇一间仓库起火，造成两人受伤。"
    assert by("news_triggers", nlp(other)) == by("news_triggers", ready(other)) != []
    assert [e["type"] for e in by("events", nlp(nlp(text)))] == ["并购", "质押"]
    define(nlp, [{"type": "并购", "cues": ["兼并"]}])
    assert [e["type"] for e in by("defined_triggers", nlp("甲厂昨日兼并了乙厂。"))] == ["并购"]


def test_train_learns_arguments_in_the_next_sentence(eventx, tmp_path):
    texts = [f"{name}起火了。损失约3万元。" for name in ("仓库", "车间", "民房", "货车")]
    documents = [{"text": t, "events": [event(t, "火灾", "起火", 损失="3万元")]} for t in texts]
    for split in ("train", "dev"):
        write_json_lines(tmp_path / f"{split}.jsonl", documents)
    assert "cannot represent" not in eventx("check", tmp_path).out
    eventx("train", tmp_path, "--output", tmp_path, "--base-types", "drop", "--steps", 60)
    (fire,) = spacy.load(tmp_path / "model")(documents[0]["text"])._.events
    assert [(a.role, a.text) for a in fire.arguments] == [("损失", "3万元")]


def test_the_project_goes_from_a_corpus_to_a_wheel(tmp_path):
    for name in ("assets", "configs"):
        shutil.copytree(ROOT / name, tmp_path / name)
    shutil.copy(ROOT / "project.yml", tmp_path)
    command = [sys.executable, "-m", "spacy", "project", "run", "all", ".", "--vars.steps", "3"]
    subprocess.run(command, cwd=tmp_path, check=True)
    assert (
        "火灾/地点"
        in json.loads((tmp_path / "metrics/test.json").read_bytes())["argument"]["labels"]
    )
    with zipfile.ZipFile(next((tmp_path / "packages").glob("zh_my_events-0.1.0-*.whl"))) as wheel:
        components = {name.split("/")[-2] for name in wheel.namelist() if name.endswith("/model")}
        needs = wheel.read("zh_my_events-0.1.0.dist-info/METADATA").decode().replace("-", "_")
    assert {"events", "fills", "temporal_links", "causal_links", "records"} <= components
    assert f"eventx_spacy>={__version__}\n" in needs


def test_a_repeated_record_has_its_own_sentence_and_values():
    data = json.loads(json.dumps(NOTICES[0])) | {"entities": []}
    del data["records"][1]
    pool = {("质押", "数量"): ["7股"], ("质押", "质权人"): ["南浦"], ("质押", "出质人"): ["青川"]}
    random.seed(1)
    edits.repeat_record(data, pool, {"质押": "数量"})
    validate(data)
    assert data["text"] == "白石公告。质押100股给远航。质押7股给南浦。另质押2100股给东岭。"
    assert [a["text"] for a in data["records"][1]["arguments"]] == ["7股", "白石", "南浦"]
    assert [entity["text"] for entity in data["entities"]] == ["7股", "南浦"]
