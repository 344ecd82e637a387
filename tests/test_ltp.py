"""The real LTP library, with a tiny model of random weights."""

import json

import pytest
import spacy
import torch
from transformers import BertTokenizer

from eventx_spacy import EventxError, from_dict, to_dict

from .samples import NEWS

pytestmark = pytest.mark.slow

TEXTS = [
    "青川实业将1200万股质押给远航证券。",
    "  消防 员\r\n赶到🔥。\n\nRun Liang  來了 ",
    "长" * 1200,
    "好",
]


def layer(target, **settings):
    return {"_ltp_target_": f"ltp_core.models.{target}", **settings}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    from ltp_core.models.utils import instantiate

    path = tmp_path_factory.mktemp("ltp")
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *sorted(set("".join(TEXTS)))]
    BertTokenizer(vocab={piece: i for i, piece in enumerate(pieces)}).save_pretrained(path)
    shape = {
        "hidden_size": 16,
        "intermediate_size": 16,
        "num_attention_heads": 2,
        "num_hidden_layers": 1,
    }
    model = layer(
        "ltp_model.LTPModule",
        backbone=layer(
            "utils.load_transformers",
            config={"model_type": "bert", "vocab_size": len(pieces), **shape},
        ),
        processor={
            task: layer(f"processor.{name}")
            for task, name in {
                "cws": "TokenOnly",
                "pos": "WordsOnly",
                "dep": "WordsWithHead",
            }.items()
        },
        heads={
            "cws": layer("components.token.MLPTokenClassifier", input_size=16, num_labels=2),
            "pos": layer("components.token.MLPTokenClassifier", input_size=16, num_labels=2),
            "dep": layer("components.graph.BiaffineClassifier", input_size=16, num_labels=2),
        },
    )
    vocabs = {"cws": ["B-W", "I-W"], "pos": ["n", "v"], "dep": ["SBV", "VOB"]}
    (path / "config.json").write_text(
        json.dumps({"nerual": True, "model": model, "vocabs": vocabs})
    )
    torch.manual_seed(0)
    torch.save(instantiate(model).state_dict(), path / "pytorch_model.bin")
    return path


def pipeline(folder):
    nlp = spacy.blank("zh")
    nlp.add_pipe("eventx_ltp", config={"model": str(folder)})
    return nlp


@pytest.mark.parametrize("text", [*TEXTS, "", " \n"], ids=range(6))
def test_the_text_is_unchanged(folder, text):
    doc = pipeline(folder)(text)
    assert doc.text == text
    assert all(
        token.tag_ in ("n", "v") and token.dep_ for token in doc if token.text.strip().strip("🔥")
    )
    assert all(len(token) <= 400 for token in doc)


def test_words_tags_and_heads_are_ltps(folder):
    nlp = pipeline(folder)
    doc, own = (
        nlp(TEXTS[0]),
        nlp.get_pipe("eventx_ltp")._ltp.pipeline([TEXTS[0]], ["cws", "pos", "dep"]),
    )
    assert 1 < len(doc) < len(TEXTS[0])
    assert [(t.text, t.tag_) for t in doc] == list(zip(own.cws[0], own.pos[0], strict=True))
    assert [0 if t.head == t else t.head.i + 1 for t in doc] == own.dep[0]["head"]


def test_events_survive_it_and_are_found_after_it(folder, ready):
    nlp = pipeline(folder)
    assert to_dict(nlp(from_dict(nlp, NEWS[1]))) == NEWS[1]
    nlp.add_pipe("finance_events", source=ready)
    assert [event.trigger.text for event in nlp(TEXTS[0])._.events] == ["质押"]


def test_a_model_that_names_other_code_is_refused(tmp_path):
    (tmp_path / "config.json").write_text(
        json.dumps({"nerual": True, "model": {"_ltp_target_": "os.getcwd"}})
    )
    with pytest.raises(EventxError, match="would run os.getcwd"):
        pipeline(tmp_path)("好")
