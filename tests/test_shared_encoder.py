"""One encoder that several components train together, and then share frozen."""

import gc
import pickle
import shutil

import numpy as np
import pytest
import spacy
import torch
from spacy.training import Example
from thinc.api import fix_random_seed

from eventx_spacy import EventxError, from_dict, to_dict
from eventx_spacy.encoders.characters import code_points
from eventx_spacy.encoders.reader import WordEncoder
from eventx_spacy.encoders.shared import reader_of
from eventx_spacy.layers.ragged import Layout
from eventx_spacy.layers.words import WordVectors
from eventx_spacy.models.stepping import make_muon
from eventx_spacy.training.assemble import add_copy

from .samples import NEWS, write_words

TEXTS = [data["text"] for data in NEWS]
JOINT = {
    "@architectures": "eventx.JointEncoder.v1",
    "width": 48,
    "depth": 1,
    "dropout": 0.0,
    "character_dropout": 0.0,
}
PARTS = {
    "triggers": ("trigger_tagger", {}),
    "arguments": ("table_tagger", {"given_triggers": True}),
}


def pipeline(encoder):
    nlp = spacy.blank("zh")
    for name, (factory, settings) in PARTS.items():
        model = {"encoder": encoder, "dropout": 0.0}
        nlp.add_pipe(f"eventx_{factory}", name, config={"model": model, **settings})
    return nlp, [Example(nlp.make_doc(data["text"]), from_dict(nlp, data)) for data in NEWS]


def step(nlp, examples, optimizer):
    """As `spacy train` does it."""
    nlp.update(examples, sgd=False)
    for _, pipe in nlp.pipeline:
        pipe.finish_update(optimizer)


def results(nlp):
    return [to_dict(doc) for doc in nlp.pipe(TEXTS)]


@pytest.fixture(scope="module")
def joint(tmp_path_factory):
    fix_random_seed(0)
    folder = tmp_path_factory.mktemp("joint")
    nlp, examples = pipeline(JOINT | {"words": write_words(folder)})
    nlp.initialize(lambda: examples)
    optimizer = make_muon(0.01, L2=0.0)
    for _ in range(80):
        step(nlp, examples, optimizer)
    nlp.to_disk(folder / "model")
    return folder / "model"


@pytest.fixture
def frozen(joint):
    source, nlp = spacy.load(joint), spacy.blank("zh")
    for name in PARTS:
        encoder = {"encoder": {"@architectures": "eventx.SharedEncoder.v1"}}
        add_copy(nlp, source, name, name, model=source.get_pipe_config(name)["model"] | encoder)
    return nlp


@pytest.fixture
def encoded(monkeypatch):
    """Every text that passes through the network."""
    texts, forward = [], WordEncoder.forward
    monkeypatch.setattr(WordEncoder, "forward", lambda s, t: texts.extend(t) or forward(s, t))
    return texts


def test_components_learn_one_encoder_and_freezing_it_changes_nothing(joint, frozen):
    nlp = spacy.load(joint)
    assert nlp.evaluate(pipeline({})[1])["argument_f"] == 1
    assert results(frozen) == results(nlp)


def test_every_weight_of_a_joint_encoder_learns(tmp_path):
    fix_random_seed(0)
    nlp, examples = pipeline(JOINT | {"words": write_words(tmp_path)})
    nlp.initialize(lambda: examples)
    (reader,) = {reader_of(pipe.model) for _, pipe in nlp.pipeline}
    before = {name: weights.clone() for name, weights in reader.network.named_parameters()}
    step(nlp, examples, make_muon(0.01, L2=0.0))
    moved = [n for n, w in reader.network.named_parameters() if not torch.equal(w, before[n])]
    assert moved == list(before) and "words.project.weight" in moved


def test_each_sentence_is_encoded_once_and_then_forgotten(frozen, encoded):
    results(frozen)
    assert "".join(sorted(encoded)) == "".join(sorted(set(encoded))) and len(encoded) == 5
    gc.collect()
    assert not reader_of(frozen.get_pipe("triggers").model)._vectors
    frozen(TEXTS[0])
    assert len(encoded) == 6


def test_a_training_step_is_one_pass_with_the_gradients_of_both(encoded, tmp_path):
    fix_random_seed(0)
    # Untrained, as an overfitted pipeline's gradients are too small to tell apart.
    encoder = JOINT | {"words": write_words(tmp_path)}

    def gradient(names):
        fix_random_seed(0)
        nlp, examples = pipeline(encoder)
        nlp.initialize(lambda: examples)
        nlp.update(examples, sgd=False, exclude=[name for name in PARTS if name not in names])
        reader = reader_of(nlp.get_pipe("triggers").model)
        assert reader.backprop()
        return reader.network.words.project.weight.grad

    both = gradient(PARTS)
    assert len(encoded) == 5
    parts = [gradient([name]) for name in PARTS]
    assert (both - sum(parts)).norm() < 0.2 * min(part.norm() for part in parts)


def test_it_is_stored_and_loaded_once_and_goes_where_a_component_goes(frozen, tmp_path):
    frozen.to_disk(tmp_path / "both")
    assert len(list(tmp_path.rglob("*.safetensors"))) == 1
    loaded = spacy.load(tmp_path / "both")
    assert len({id(reader_of(pipe.model)) for _, pipe in loaded.pipeline + frozen.pipeline}) == 1
    host = spacy.blank("zh")
    host.add_pipe("arguments", source=spacy.load(tmp_path / "both", exclude=["triggers"]))
    host.to_disk(tmp_path / "host")
    host.get_pipe("arguments").to_disk(tmp_path / "alone")
    assert len(list(tmp_path.rglob("*.safetensors"))) == 3
    doc = spacy.load(tmp_path / "host")(frozen(TEXTS[0], disable=["arguments"]))
    assert to_dict(doc) == results(frozen)[0]
    copies = pickle.loads(pickle.dumps(frozen)), loaded.from_bytes(frozen.to_bytes())
    assert [results(copy) for copy in copies] == [results(frozen)] * 2


def test_a_missing_or_changed_encoder_is_named(joint, tmp_path):
    gc.collect()
    (weights,) = shutil.copytree(joint, tmp_path / "model").rglob("*.safetensors")
    weights.write_bytes(weights.read_bytes()[:-1] + b"\7")
    with pytest.raises(EventxError, match="not the weights that the component was made on"):
        spacy.load(tmp_path / "model")
    weights.unlink()
    with pytest.raises(EventxError, match="encoder of triggers is missing"):
        spacy.load(tmp_path / "model")


def test_saving_again_leaves_no_stale_encoder(joint, tmp_path):
    nlp = spacy.load(joint)
    nlp.to_disk(tmp_path)
    before = list(tmp_path.rglob("*.safetensors"))
    step(nlp, pipeline({})[1], make_muon())
    nlp.to_disk(tmp_path)
    (after,) = tmp_path.rglob("*.safetensors")
    assert after not in before and results(spacy.load(tmp_path)) == results(nlp)


def test_new_components_train_on_it_and_leave_it_as_it_is(joint, frozen):
    expected = results(frozen)
    nlp, examples = pipeline({"@architectures": "eventx.SharedEncoder.v1", "source": str(joint)})
    nlp.initialize(lambda: examples)
    optimizer = make_muon(0.01)
    for _ in range(80):
        nlp.update(examples, sgd=optimizer)
    assert nlp.evaluate(examples)["argument_f"] == 1
    assert reader_of(nlp.get_pipe("triggers").model) is reader_of(frozen.get_pipe("triggers").model)
    assert results(frozen) == expected


def test_a_character_finds_the_words_that_begin_and_end_at_it():
    words = ["收购", "收购方", "收购方案", "00日", "案发"]
    layer = WordVectors(words=5, word_width=5, width=4, dropout=0.0)
    layer.fill([code_points([word]) for word in words], np.eye(5))
    texts = ["18日收购方案", "发"]
    rows = layer.rows(code_points(texts), Layout([7, 1], device=torch.device("cpu")))
    found = [[words[layer.table[row].argmax()] if row else "" for row in four] for four in rows]
    assert found == [
        ["", "", "00日", ""],
        [""] * 4,
        ["", "", "", "00日"],
        ["收购", "", "收购方案", ""],
        ["", "收购", "", ""],
        ["", "", "", "收购方"],
        ["", "", "", "收购方案"],
        [""] * 4,
    ]
