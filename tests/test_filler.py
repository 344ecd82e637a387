from collections import Counter

import numpy as np
import pytest

from eventx_spacy import from_dict
from eventx_spacy.models.filler_features import FEATURES, VALUES

from .samples import FILLER, NEWS, event, link

TEXT = NEWS[1]["text"]


def gold_passage(data, **settings):
    nlp = FILLER.blank(**settings)
    (example,) = FILLER.examples(nlp, [data])
    nlp.initialize(lambda: [example])
    (passage,) = nlp.get_pipe("own").gold_items(example, Counter())
    right = [
        (*passage.slots[slot], passage.candidates[c].text)
        for slot, _, _, c in passage.pairs[passage.right]
    ]
    return passage, right


def test_a_fill_points_at_the_original_mention(trained):
    nlp = trained(FILLER)
    _, arrive, rescue, _ = nlp(FILLER.start(nlp, NEWS[1]))._.events
    (fill,) = rescue.arguments
    assert (fill.role, fill.offsets, fill.filled_from) == (
        "Subject",
        arrive.arguments[0].offsets,
        arrive,
    )


def test_stated_arguments_and_unknown_types_are_left_alone(trained):
    nlp = trained(FILLER)
    events = [
        *NEWS[1]["events"][:2],
        event(TEXT, "行动", "救援", Subject="随即"),
        event(TEXT, "未知", "疏散"),
    ]
    doc = nlp(from_dict(nlp, {"text": TEXT, "events": events}))
    assert [[a.text for a in e.arguments] for e in doc._.events[2:]] == [["随即"], []]


def test_hand_made_scores_add_up_over_mentions_of_one_text(trained):
    nlp, text = trained(FILLER), "民警赶到，路人报警，民警封路，随即救援。"
    events = [
        event(text, "行动", "赶到", Subject="民警"),
        event(text, "行动", "报警", Subject="路人"),
        event(text, "行动", "封路", after=9, Subject="民警"),
        event(text, "行动", "救援"),
    ]
    doc, pipe = from_dict(nlp, {"text": text, "events": events}), nlp.get_pipe("own")
    (passage,) = pipe.make_items(doc)
    pipe.write(doc, [(passage, np.array([0.2, 0.4, 0.3]))])
    (fill,) = doc._.events[3].arguments
    assert (fill.offsets, fill.score) == ((10, 12), 0.5)


def test_without_shared_arguments_it_hides_repeats():
    text = "民警赶到。民警封路。"
    events = [
        event(text, "行动", "赶到", Subject="民警"),
        event(text, "行动", "封路", 5, Subject="民警"),
    ]
    passage, right = gold_passage({"text": text, "events": events})
    assert right == [(1, "Subject", "民警")]
    assert passage.texts == ["民警赶到。", "封路。"]
    assert ["".join(passage.texts)[a:b] for a, b in passage.spans] == ["赶到", "封路", "民警"]


def test_time_is_learned_from_links():
    text = "昨天货车侧翻，两人受伤。随后送医。"
    events = [
        event(text, "事", "侧翻", Time="昨天"),
        event(text, "事", "受伤"),
        event(text, "事", "送医"),
    ]
    links = [link("CAUSES", 0, 1), link("CAUSES", 1, 2)]
    passage, right = gold_passage({"text": text, "events": events, "relations": links})
    assert right == [(1, "Time", "昨天")]
    assert passage.weights[0] > passage.weights[1] > 0


def test_candidates_come_from_a_bounded_window(trained):
    nlp, text = trained(FILLER), "民警赶到救援。" * 300
    events = []
    for start in range(0, len(text), 7):
        events += [
            event(text, "行动", "赶到", start, Subject="民警"),
            event(text, "行动", "救援", start),
        ]
    passages = nlp.get_pipe("own").make_items(from_dict(nlp, {"text": text, "events": events}))
    assert sum(len(passage.slots) for passage in passages) == 300
    for passage in passages:
        assert abs(passage.pairs[:, 1] - passage.pairs[:, 2]).max() <= 6
        assert passage.features.shape[1] == FEATURES
        assert 0 <= passage.features.min() <= passage.features.max() < VALUES


@pytest.mark.parametrize("off", ["rules", "capsules"])
def test_each_branch_learns_alone(off):
    nlp = FILLER.overfit(FILLER.blank(model={off: False}))
    assert FILLER.score(nlp, FILLER.examples(nlp)) == 1
