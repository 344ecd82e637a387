"""The character tagger and parser."""

import pytest
import spacy
import torch
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc
from spacy.training import Example
from thinc.api import Adam, fix_random_seed

from eventx_spacy.layers.trees import greedy_trees
from eventx_spacy.text import view_of

SMALL = {"model": {"encoder": {"width": 48, "depth": 1, "dropout": 0.0, "character_dropout": 0.0}}}


@given(st.integers(0, 10_000), st.lists(st.booleans(), min_size=1, max_size=40).filter(any))
def test_any_scores_give_one_tree(seed, nodes):
    size, mask = len(nodes), torch.tensor([nodes])
    arcs = torch.randn(1, size, size, generator=torch.Generator().manual_seed(seed))
    (heads,) = greedy_trees(arcs.masked_fill(~mask[:, None], -1e4), mask).tolist()
    own = [i for i in range(size) if nodes[i]]
    (root,) = (i for i in own if heads[i] == i)
    for node in own:
        for _ in range(size):
            assert nodes[node := heads[node]]
        assert node == root


def test_a_tree_that_scores_best_is_kept():
    heads = [1, 3, 3, 3, 5, 3]
    arcs = torch.nn.functional.one_hot(torch.tensor([heads]), 6).float()
    assert greedy_trees(arcs, torch.ones(1, 6, dtype=torch.bool)).tolist() == [heads]


@pytest.mark.parametrize(
    ("factories", "config"),
    [(("eventx_tagger", "eventx_parser"), SMALL)]
    + [(("eventx_character_tagger", "eventx_character_parser"), {})],
)
def test_they_learn_a_tree_and_give_it_through_line_breaks(factories, config):
    fix_random_seed(0)
    nlp = spacy.blank(
        "zh", config={"nlp": {"tokenizer": {"@tokenizers": "eventx.CharacterTokenizer.v1"}}}
    )
    nlp.add_pipe(factories[0], config=config)
    nlp.add_pipe(factories[1], config=config or {"min_action_freq": 1})
    gold = Doc(
        nlp.vocab,
        words=list("仓库起火。"),
        spaces=[False] * 5,
        tags=["NN", "NN", "VV", "VV", "PU"],
        heads=[1, 3, 3, 3, 3],
        deps=["flat", "nsubj", "flat", "ROOT", "punct"],
    )
    examples, optimizer = [Example(nlp.make_doc(gold.text), gold)], Adam(0.005)
    nlp.initialize(lambda: examples)
    for _ in range(40):
        nlp.update(examples, sgd=optimizer)

    def tree(tokens):
        return [(t.text, t.tag_, t.dep_, t.head.text) for t in tokens if not t.is_space]

    assert [tree(sentence) for sentence in nlp("\n仓库 起火。\n\n仓库起火。").sents] == [
        tree(gold)
    ] * 2


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "text",
    ["", " \n", "🔥", "Blue Sky 收购 Red Sea。好。", "甲公司收购乙公司，" * 120 + "完。再见。"],
)
def test_each_sentence_is_one_tree(ready, text):
    doc = ready(text)
    assert len(list(doc.sents)) == max(len(view_of(doc).sentences), bool(text))
    assert [token for token in doc if token.dep_ == "ROOT"] == [s.root for s in doc.sents]
