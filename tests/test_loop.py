"""The training loop: what it takes from spaCy's config, and when it resumes."""

import pytest
import spacy
from spacy.util import load_config

from eventx_spacy import EventxError, from_dict
from eventx_spacy.annotations.validate import validate
from eventx_spacy.files import write_json_lines
from eventx_spacy.pipeline import CausalTagger
from eventx_spacy.training import loop
from eventx_spacy.training.teaching import soft_labels

from .samples import NEWS, OVERLAPS, ROOT, TABLE, TEMPORAL, TRIGGERS

SMALL = {"@architectures": "eventx.CompactEncoder.v1", "width": 48, "depth": 1, "dropout": 0.0}


def config_for(component, folder, data=NEWS, **training):
    write_json_lines(path := folder / "data.jsonl", data)
    config = load_config(ROOT / f"configs/compact/{component}.cfg")
    config["paths"] |= {"train": str(path), "dev": str(path)}
    config["components"][config["nlp"]["pipeline"][0]]["model"]["encoder"] = SMALL
    config["training"] |= {"max_steps": 6, "eval_frequency": 2, **training}
    config["training"]["batcher"]["swap"] = 0.0
    config["training"]["optimizer"]["learn_rate"] = 0.005
    return config


def weights(nlp):
    return nlp.pipeline[-1][1].to_bytes(exclude=["vocab"])


@pytest.fixture
def updates(monkeypatch):
    """The batches that the pipeline has learned from."""
    batches, update = [], spacy.Language.update

    def counted(nlp, examples, **options):
        batches.append(examples)
        return update(nlp, examples, **options)

    monkeypatch.setattr(spacy.Language, "update", counted)
    return batches


def test_it_resumes_and_restarts_when_the_data_changes(tmp_path, monkeypatch):
    before, update = [], spacy.Language.update  # the weights that each step began from

    def watched(nlp, examples, **options):
        before.append(weights(nlp))
        return update(nlp, examples, **options)

    def train(data):
        before.clear()
        return weights(loop.train_component(config_for("trigger_tagger", tmp_path, data), tmp_path))

    def interrupt(path, write=loop.replacing):
        if path.exists():
            raise KeyboardInterrupt
        return write(path)

    monkeypatch.setattr(spacy.Language, "update", watched)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(loop, "replacing", interrupt)
        train(NEWS)
    fresh, _, at_checkpoint, _ = before
    finished = train(NEWS)
    assert len(before) == 4 and before[0] == at_checkpoint != fresh
    assert (train(NEWS), len(before)) == (finished, 0)
    train([*NEWS, {"text": "明天有雨。", "events": []}])
    assert len(before) == 6 and before[0] == fresh


def test_it_restarts_when_what_it_starts_from_changes(tmp_path, trained, updates):
    config = config_for("trigger_tagger", tmp_path)
    config["initialize"]["components"]["triggers"]["start_from"] = f"{tmp_path / 'base'}:own"
    counts = []
    for component in (TRIGGERS, TRIGGERS, TABLE):
        trained(component).to_disk(tmp_path / "base")
        updates.clear()
        loop.train_component(config, tmp_path / "out")
        counts.append(len(updates))
    assert counts == [6, 0, 6]


def test_max_epochs_and_patience_end_a_run(tmp_path, updates):
    loop.train_component(
        config_for("trigger_tagger", tmp_path, max_steps=0, max_epochs=3), tmp_path
    )
    assert len(updates) == 3
    updates.clear()
    config = config_for("trigger_tagger", tmp_path, max_steps=0, patience=4)
    config["training"]["optimizer"]["learn_rate"] = 0.0
    loop.train_component(config, tmp_path)
    assert len(updates) == 6


def test_a_frozen_linker_stays_as_it_is_and_annotates(tmp_path, trained, monkeypatch):
    trained(TEMPORAL).to_disk(tmp_path / "linker")
    config = config_for("causal_tagger", tmp_path, frozen_components=["own"])
    config["nlp"]["pipeline"].insert(0, "own")
    config["components"]["own"] = {"source": str(tmp_path / "linker")}
    config["corpora"]["train"]["given"] = "arguments"
    edges, gold_items = [], CausalTagger.gold_items

    def watched(*arguments):
        items = gold_items(*arguments)
        edges.extend(len(item.edges) for item in items)
        return items

    monkeypatch.setattr(CausalTagger, "gold_items", watched)
    loop.train_component(config, tmp_path)
    assert edges and not any(edges)
    config["training"]["annotating_components"] = ["own"]
    nlp = loop.train_component(config, tmp_path)
    assert any(edges)
    assert nlp.get_pipe("own").to_bytes(exclude=["vocab"]) == weights(trained(TEMPORAL))
    config["training"]["frozen_components"].append("causal_tagger")
    with pytest.raises(EventxError, match="all are frozen"):
        loop.train_component(config, tmp_path)


@pytest.mark.timeout(120)
def test_two_processes_share_the_steps_of_several_corpora(tmp_path, updates):
    config = config_for("trigger_tagger", tmp_path, NEWS[:1], max_steps=160, eval_frequency=80)
    write_json_lines(more := tmp_path / "more.jsonl", NEWS[1:])
    config["paths"] |= dict.fromkeys(("train", "dev"), [config["paths"]["train"], str(more)])
    nlp = loop.train_component(config, tmp_path, processes=2)
    assert 0 < len(updates) < 160
    assert TRIGGERS.score(nlp, TRIGGERS.examples(nlp)) == 1


def test_teachers_labels_are_their_weighted_mean(trained):
    text = OVERLAPS[1]["text"]
    silent = spacy.blank("zh")
    (data,) = soft_labels({trained(TABLE): 3, silent: 1}, [text])
    validate(data)
    for own, taught in zip(
        trained(TABLE)(text)._.events, from_dict(silent, data)._.events, strict=True
    ):
        assert (taught.type, taught.trigger) == (own.type, own.trigger)
        assert taught.score == pytest.approx(0.75 * own.score, abs=0.001)
        assert [(a.text, a.score) for a in taught.arguments] == [
            (a.text, a.score) for a in own.arguments
        ]
    assert data["soft"] and len(data["events"]) == 2
