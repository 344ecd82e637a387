import pytest
import spacy
import torch
from spacy.training.initialize import init_nlp
from thinc.api import Adam
from transformers import BertConfig, BertModel, BertTokenizer

from eventx_spacy import EventxError
from eventx_spacy.files import write_json_lines

from .samples import COMPONENTS, NEWS, NOTICES, OVERLAPS, ROOT, TABLE, without_scores


def make_bert(folder, longest=512):
    chars = sorted({char for data in (*OVERLAPS, *NEWS, *NOTICES) for char in data["text"]})
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "[unused1]", "2019", *chars]
    vocab = {piece: i for i, piece in enumerate(pieces)}
    BertTokenizer(vocab=vocab, model_max_length=longest).save_pretrained(folder)
    shape = {
        "hidden_size": 32,
        "intermediate_size": 32,
        "num_attention_heads": 2,
        "num_hidden_layers": 1,
    }
    torch.manual_seed(0)
    BertModel(BertConfig(vocab_size=len(pieces), **shape)).save_pretrained(folder)
    return {
        "@architectures": "eventx.TransformerEncoder.v1",
        "name": str(folder),
        "width": 48,
        "dropout": 0.0,
    }


@pytest.fixture(scope="module")
def bert(tmp_path_factory):
    return make_bert(tmp_path_factory.mktemp("bert"))


def test_it_overfits_and_loads_without_the_original(tmp_path):
    nlp = TABLE.overfit(TABLE.blank(encoder=make_bert(tmp_path / "bert")))
    assert TABLE.score(nlp, TABLE.examples(nlp)) == 1
    nlp.to_disk(tmp_path / "model")
    (tmp_path / "bert").rename(tmp_path / "gone")
    data = [*OVERLAPS, {"text": ""}, {"text": "2019 QCX 青川收购白石" * 100}]
    alone = [TABLE.results(nlp, [one])[0] for one in data]
    assert without_scores(TABLE.results(spacy.load(tmp_path / "model"), data)) == without_scores(
        alone
    )


def test_the_transformer_learns_more_slowly_than_the_head(bert):
    nlp = TABLE.blank(encoder=bert | {"learn_rate_scale": 0.01})
    nlp.initialize(lambda: TABLE.examples(nlp))
    model = nlp.get_pipe("own").model
    transformer = next(node for node in model.walk() if node.name == "transformer").transformer
    watched = [transformer.encoder.layer[0].output.dense.bias, model.shims[0]._model.cell.bias]
    before = [weights.detach().clone() for weights in watched]
    nlp.update(TABLE.examples(nlp), sgd=Adam(0.1))
    steps = [float((a.detach() - b).abs().max()) for a, b in zip(watched, before, strict=True)]
    assert steps == pytest.approx([0.001, 0.1], rel=0.05)


def test_it_refuses_to_truncate(tmp_path):
    nlp = TABLE.blank(encoder=make_bert(tmp_path, longest=20))
    nlp.initialize(lambda: TABLE.examples(nlp))
    with pytest.raises(EventxError, match="32 wordpieces, and this transformer reads only 20"):
        nlp("青" * 30)


@pytest.mark.parametrize("component", COMPONENTS, ids=lambda component: component.name)
def test_every_transformer_config_learns(component, bert, tmp_path):
    write_json_lines(path := tmp_path / "data.jsonl", component.data)
    config = spacy.util.load_config(ROOT / f"configs/transformer/{component.name}.cfg")
    config["paths"] |= {"train": str(path), "dev": str(path)}
    (name,) = config["nlp"]["pipeline"]
    config["components"][name]["model"]["encoder"] |= {"name": bert["name"], "width": 48}
    nlp = component.overfit(init_nlp(config))
    assert component.score(nlp, component.examples(nlp)) == 1
