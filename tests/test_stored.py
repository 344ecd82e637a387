"""What users saved in any format must open whole. Never regenerate these files: add new ones."""

import pytest
import spacy
from spacy.tokens import DocBin

from eventx_spacy import EventxError, from_dict, to_dict
from eventx_spacy.annotations.schema import LAYERS
from eventx_spacy.corpora import read_corpus

from .samples import DATA


@pytest.fixture(params=["format1", "format2"])
def stored(request):
    return DATA / request.param


@pytest.fixture
def saved(stored):
    return read_corpus(stored / "docs.jsonl")


def approximately(value):
    if isinstance(value, dict):
        return {key: approximately(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(approximately, value))
    return pytest.approx(value, abs=0.005) if isinstance(value, float) else value


def test_docs_and_json_lines(zh, stored, saved):
    docs = DocBin(store_user_data=True).from_disk(stored / "docs.spacy").get_docs(zh.vocab)
    assert list(map(to_dict, docs)) == [to_dict(from_dict(zh, data)) for data in saved] == saved
    assert all(any(data[layer] for data in saved) for layer in LAYERS)


def test_a_trained_pipeline_gives_what_it_gave(stored, saved):
    nlp = spacy.load(stored / "pipeline")
    bare = (from_dict(nlp, data | dict.fromkeys(LAYERS)) for data in saved)
    assert [to_dict(nlp(doc)) for doc in bare] == approximately(saved)


def test_a_newer_format_is_refused(zh):
    doc = from_dict(zh, {"text": "起火", "events": []})
    doc.user_data["._.", "eventx_format", None, None] = 99
    with pytest.raises(EventxError, match="newer"):
        to_dict(doc)
