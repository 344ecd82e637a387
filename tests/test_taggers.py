import math
from collections import Counter

import pytest
from spacy.tokens import Doc
from spacy.training import Example

from eventx_spacy import EventxError, GoldWarning, from_dict, to_dict
from eventx_spacy.models.bridge import module_of
from eventx_spacy.models.parse_features import read_parse
from eventx_spacy.scoring import Scores, event_types

from .samples import ARGUMENTS, NEWS, OVERLAPS, TABLE, TRIGGERS, event


def initialized(component, data):
    nlp = component.blank()
    nlp.initialize(lambda: component.examples(nlp, data))
    return nlp


def test_gold_tables_decode_to_the_gold_even_far_into_an_endless_sentence():
    text = "很" * 900 + "青川 收购白\n石" + "好" * 500
    data = [
        *OVERLAPS,
        {"text": text, "events": [event(text, "投资", "收购", 买方="青川", 标的="白\n石")]},
    ]
    nlp = initialized(TABLE, data)
    pipe, pairs = nlp.get_pipe("own"), []
    for gold, example in zip(data, TABLE.examples(nlp, data), strict=True):
        tables = pipe.gold_items(example, Counter())
        pipe.write(example.predicted, [(table, table.rows) for table in tables])
        pairs.append((gold, to_dict(example.predicted)))
    assert Scores(pairs, event_types(data)).totals["argument_attached"].f == 1


def test_a_fill_is_never_a_target():
    nlp = initialized(TABLE, NEWS)
    tables = nlp.get_pipe("own").gold_items(TABLE.examples(nlp, NEWS)[1], Counter())
    assert [len(row.arguments) for table in tables for row in table.rows] == [1, 1, 0, 1]


def test_unreachable_gold_is_reported():
    text = "青川发文。收购白石。"
    data = [{"text": text, "events": [event(text, kind, "收购", 买方="青川") for kind in "甲乙"]}]
    with pytest.warns(GoldWarning, match="2 arguments outside their trigger's sentence"):
        initialized(TABLE, data)
    with pytest.warns(GoldWarning, match="1 triggers that overlap another or have a second type"):
        initialized(TRIGGERS, data)


@pytest.mark.parametrize("component", [TABLE, TRIGGERS])
def test_an_unseen_type_in_training_is_an_error(component):
    nlp = initialized(component, NEWS)
    with pytest.raises(EventxError, match="without the label '投资'"):
        nlp.update(component.examples(nlp, OVERLAPS))


def test_given_triggers_of_other_types_are_left_alone(trained):
    nlp, text = trained(ARGUMENTS), NEWS[1]["text"]
    events = [event(text, "未知", "起火"), event(text, "行动", "赶到", 备注="现场")]
    doc = nlp(from_dict(nlp, {"text": text, "events": events}))
    found = [[(a.text, a.by) for a in e.arguments] for e in doc._.events]
    assert found == [[], [("消防员", "own"), ("现场", None)]]


def test_words_and_flat_characters_give_one_graph(zh):
    words = Doc(
        zh.vocab,
        ["青川", "收购", "白石"],
        [False] * 3,
        tags=["NR", "VV", "NR"],
        heads=[1, 1, 1],
        deps=["nsubj", "ROOT", "dobj"],
    )
    chars = Doc(
        zh.vocab,
        list(words.text),
        [False] * 6,
        tags=["NR", "NR", "VV", "VV", "NR", "NR"],
        heads=[1, 3, 3, 3, 5, 3],
        deps=["flat", "nsubj", "flat", "ROOT", "flat", "dobj"],
    )
    expected = [[0, 0, 1, 1, 0, 0], [1, 2, 1, 2, 1, 2], [1, 2, 1, 0, 1, -2]]
    for doc in (words, chars):
        assert [values.tolist() for values in read_parse(doc, ["VV"])] == expected


def test_the_graph_and_the_tags_are_learned(ready):
    nlp = TABLE.blank(model={"parse_dropout": 0.0})
    finders = ready.pipe_names[3:]
    examples = [Example(ready(d["text"], disable=finders), from_dict(nlp, d)) for d in OVERLAPS]
    network = module_of(TABLE.overfit(nlp, examples, most_steps=3).get_pipe("own").model)
    nlp.update(examples, sgd=False)
    for weights in (
        network.graph[0].attend,
        network.graph[0].project.weight,
        network.tags.weight[1:],
    ):
        assert weights.abs().sum() > 0
    assert network.graph[0].attend.grad.abs().sum() > 0
    assert network.tags.weight.grad[1:].abs().sum() > 0


@pytest.mark.parametrize("component", [TABLE, TRIGGERS], ids=lambda component: component.name)
def test_calibration_moves_scores_and_the_threshold_follows(component, trained):
    def scores(**settings):
        nlp = component.blank(**settings).from_bytes(trained(component).to_bytes())
        return [event["score"] for data in component.results(nlp) for event in data["events"]]

    plain = scores(threshold=0.5)
    thirded_odds = [p / (3 - 2 * p) for p in plain]
    moved = scores(threshold=0.25, calibration=[1.0, -math.log(3)])
    assert plain and moved == pytest.approx(thirded_odds, abs=0.003)
    assert scores(threshold=0.5, calibration=[0.01, -1.0]) == []
    with pytest.raises(EventxError, match="slope"):
        component.blank(calibration=[0.0, 0.0])
