"""What users saved in format 1 must open whole. Never regenerate these files: add new ones."""

import pytest
import spacy
from spacy.tokens import DocBin

from eventx_spacy import EventxError, from_dict, to_dict
from eventx_spacy.corpora import read_corpus

from .samples import DATA

STORED = DATA / "format1"
SAVED = read_corpus(STORED / "docs.jsonl")


def approximately(value):
    if isinstance(value, dict):
        return {key: approximately(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(approximately, value))
    return pytest.approx(value, abs=0.005) if isinstance(value, float) else value


def test_docs_and_json_lines(zh):
    docs = DocBin(store_user_data=True).from_disk(STORED / "docs.spacy").get_docs(zh.vocab)
    assert list(map(to_dict, docs)) == [to_dict(from_dict(zh, data)) for data in SAVED] == SAVED
    assert all(any(data[layer] for data in SAVED) for layer in ("events", "relations", "records"))


def test_a_trained_pipeline_gives_what_it_gave():
    nlp = spacy.load(STORED / "pipeline")
    assert [to_dict(nlp(data["text"])) for data in SAVED] == approximately(SAVED)


def test_a_newer_format_is_refused(zh):
    doc = from_dict(zh, SAVED[0])
    doc.user_data["._.", "eventx_format", None, None] = 99
    with pytest.raises(EventxError, match="newer"):
        to_dict(doc)
