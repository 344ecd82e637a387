from collections import Counter
from itertools import combinations

import networkx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from eventx_spacy import GoldWarning, from_dict, to_dict
from eventx_spacy.models.causal import CausalScores
from eventx_spacy.models.timeline import acyclic, closure, implied

from .samples import CAUSAL, COREFERENCE, NEWS, TEMPORAL, event, link, without_scores

RAIN = NEWS[0]
BARE = {"text": RAIN["text"], "events": RAIN["events"]}
TYPES = ["BEFORE", "SIMULTANEOUS"]
edge_lists = st.lists(
    st.tuples(st.integers(0, 6), st.integers(0, 6)).filter(lambda e: e[0] != e[1]),
    min_size=1,
    unique=True,
)


def test_closure_adds_inverses_and_goes_through_simultaneous_events():
    edges, wrong = closure([(0, 1, "BEFORE"), (2, 1, "SIMULTANEOUS"), (2, 3, "BEFORE")], 4, TYPES)
    before = {(0, 1), (0, 2), (0, 3), (1, 3), (2, 3)}
    expected = (
        {(a, b, 0) for a, b in before} | {(b, a, 1) for a, b in before} | {(1, 2, 2), (2, 1, 2)}
    )
    assert set(map(tuple, edges.tolist())) == expected
    assert len(wrong) == 0


@given(edge_lists)
def test_closure_agrees_with_networkx(pairs):
    reach = set(networkx.transitive_closure(networkx.DiGraph(pairs), reflexive=None).edges)
    edges, wrong = closure([(a, b, "BEFORE") for a, b in pairs], 7, TYPES)
    assert {(a, b) for a, b, kind in edges.tolist() if kind == 0} == {
        e for e in reach if e[::-1] not in reach
    }
    assert set(map(tuple, wrong.tolist())) == {
        (a, b) for a, b in reach if a < b and (b, a) in reach
    }


@given(edge_lists)
def test_no_cycle_is_left_and_only_edges_on_cycles_go(pairs):
    keep = acyclic(np.array(pairs), np.arange(len(pairs), dtype=float), 7)
    assert networkx.is_directed_acyclic_graph(networkx.DiGraph(np.array(pairs)[keep].tolist()))
    assert all(networkx.has_path(networkx.DiGraph(pairs), b, a) for a, b in np.array(pairs)[~keep])


def test_the_linker_drops_the_weakest_link_of_a_cycle_but_never_the_users(trained):
    nlp = trained(TEMPORAL)
    pipe = nlp.get_pipe("own")
    # Pairs 0-1, 0-2 and 1-2; classes none, BEFORE forwards, BEFORE backwards, SIMULTANEOUS.
    scores = np.array([[0, 0.9, 0, 0, 0], [0, 0, 0.6, 0, 0], [0, 0.7, 0, 0, 0]])
    for given_links, expected in [
        ([], [(0, 1), (1, 2)]),
        ([link("BEFORE", 2, 0)], [(0, 1), (2, 0)]),
    ]:
        doc = from_dict(nlp, BARE | {"relations": given_links})
        pipe.write(doc, [(pipe.make_items(doc)[0], scores)])
        assert [(r["source"], r["target"]) for r in to_dict(doc)["relations"]] == expected


def test_the_linker_learns_its_family_and_that_causes_come_first():
    def learned(facts=None, **settings):
        nlp = TEMPORAL.blank(**settings)
        links = [
            link("CAUSES", 1, 0),
            link("INCLUDES", 1, 2),
            link("回应", 0, 2),
            link("SAME", 0, 2),
        ]
        (example,) = TEMPORAL.examples(nlp, [BARE | {"relations": links} | (facts or {})])
        nlp.initialize(lambda: [example])
        pipe = nlp.get_pipe("own")
        return pipe.labels, pipe.gold_items(example, Counter())[0].targets.tolist()

    assert learned() == (("BEFORE", "INCLUDES"), [2, 0, 3])
    assert learned(family="other") == (("回应",), [0, 1, 0])
    assert learned({"covers": {"relations": ["CAUSES", "INCLUDES"]}}) == (("INCLUDES",), [0, 0, 1])
    assert learned({"covers": {"relations": ["CAUSES"]}}) == (("INCLUDES",), [-1, -1, 1])


@pytest.mark.parametrize("component", [TEMPORAL, CAUSAL, COREFERENCE], ids=lambda c: c.name)
def test_links_that_are_not_covered_give_no_loss(component, trained):
    nlp, unlinked = trained(component), component.data[0] | {"relations": []}
    examples = component.examples(nlp, [unlinked, unlinked | {"covers": {"relations": ["回应"]}}])
    assert [len(nlp.get_pipe("own").gold_items(e, Counter())) for e in examples] == [1, 0]


@given(st.lists(st.integers(0, 3), min_size=3, max_size=7))
def test_only_implied_links_go_and_all_of_them_do(times):
    def order(links):
        return set(map(tuple, closure(links, len(times), TYPES)[0].tolist()))

    links = [
        (*((j, i) if times[i] > times[j] else (i, j)), TYPES[times[i] == times[j]])
        for i, j in combinations(range(len(times)), 2)
    ]
    spare = [k for k, (i, j, _) in enumerate(links) if abs(i - j) > 1]
    gone = implied(links, spare, 7)
    kept = [found for k, found in enumerate(links) if k not in gone]
    assert gone <= set(spare) and order(kept) == order(links)
    for k in set(spare) - gone:
        assert order([found for found in kept if found != links[k]]) != order(links)


def test_the_linker_leaves_out_implied_links_unless_asked(trained):
    scores = np.array([[0, 0.9, 0, 0, 0]] * 3)
    for keep, count in ((False, 2), (True, 3)):
        nlp = TEMPORAL.blank(keep_implied=keep).from_bytes(trained(TEMPORAL).to_bytes())
        pipe, doc = nlp.get_pipe("own"), from_dict(nlp, BARE)
        pipe.write(doc, [(pipe.make_items(doc)[0], scores)])
        assert len(doc._.event_relations) == count


@pytest.mark.parametrize(
    ("text", "effect", "links"),
    [
        ("侧翻，所幸未造成人员伤亡。", "伤亡", 0),
        ("侧翻，无伤亡。", "伤亡", 0),
        ("侧翻，没有人在事故中受伤。", "受伤", 0),
        ("因侧翻事故终止收购。", "收购", 1),
        ("因侧翻未能晋级。", "晋级", 1),
    ],
)
def test_a_denied_outcome_is_no_effect_but_a_stopped_plan_is(trained, text, effect, links):
    nlp = trained(CAUSAL)
    events = [event(text, "灾害", "侧翻"), event(text, "变化", effect) | {"status": "negated"}]
    pipe, doc = nlp.get_pipe("own"), from_dict(nlp, {"text": text, "events": events})
    certain = CausalScores(np.array([[0, 1.0, 0]]), np.array([[0, 1.0, 0], [0, 0, 1.0]]))
    pipe.write(doc, [(pipe.make_items(doc)[0], certain)])
    assert len(doc._.event_relations) == links


def test_a_link_is_doubted_as_far_as_its_events_are(trained):
    nlp = CAUSAL.blank(calibration=[1.0, 0.0, 1.0], threshold=0.01)
    nlp.from_bytes(trained(CAUSAL).to_bytes())

    def odds(score):
        events = [found | {"score": score} for found in RAIN["events"]]
        doc, pipe = from_dict(nlp, BARE | {"events": events}), nlp.get_pipe("own")
        (found,) = pipe._decode(
            pipe.make_items(doc)[0], np.array([[0.5, 0.5, 0], [1, 0, 0], [1, 0, 0]])
        )
        return found.score / (1 - found.score)

    assert (odds(1.0), odds(0.5)) == pytest.approx((1, 0.25), abs=0.01)


def test_the_causal_tagger_learns_from_predicted_links_only(trained):
    nlp = trained(CAUSAL)

    def edges(links):
        (example,) = CAUSAL.examples(nlp, [BARE | {"relations": links}])
        return len(nlp.get_pipe("own").gold_items(example, Counter())[0].edges)

    assert edges(RAIN["relations"]) == 0
    assert edges([link("BEFORE", 0, 1) | {"by": "linker"}]) == 2


def test_the_temporal_graph_can_decide_a_link():
    nlp = CAUSAL.blank(learn_from_gold_links=True, model={"graph_dropout": 0.0})
    data = [
        BARE | {"relations": [link(kind, *ends) for kind in ("BEFORE", "CAUSES")]}
        for ends in ((0, 1), (1, 0))
    ]
    examples = CAUSAL.examples(nlp, data)
    for example, gold in zip(examples, data, strict=True):
        example.predicted._.event_relations = gold["relations"][:1]
    assert CAUSAL.score(CAUSAL.overfit(nlp, examples), examples) == 1


def test_the_tag_head_and_the_links_agree_with_the_gold(trained):
    nlp = trained(CAUSAL)
    doc = from_dict(nlp, BARE)
    (((_, scores),),) = nlp.get_pipe("own").predict([doc])
    assert scores.tags.argmax(1).tolist() == [1, 2, 2]
    assert "".join(token._.causal_tag for token in nlp(doc)) == "CCOOEEOOOEEO"


def test_contradictions_are_counted_and_ignored(trained):
    nlp = trained(CAUSAL)
    cycle = [link("BEFORE", 0, 1), link("BEFORE", 1, 2), link("BEFORE", 2, 0)]
    with pytest.warns(UserWarning, match="ignored 3 pairs .* in document 'a'"):
        doc = nlp(from_dict(nlp, BARE | {"id": "a", "relations": cycle}))
    found = [r for r in without_scores(to_dict(doc)["relations"]) if r["type"] == "CAUSES"]
    assert found == [r | {"by": "own"} for r in RAIN["relations"][:2]]


def test_pairs_are_bounded_and_far_gold_is_reported():
    text = "起火。" * 400
    data = {
        "text": text,
        "events": [event(text, "火", "起火", i) for i in range(0, 1200, 3)],
        "relations": [link("CAUSES", 0, 9), link("CAUSES", 70, 75)],
    }
    nlp = CAUSAL.blank()
    (example,) = CAUSAL.examples(nlp, [data])
    with pytest.warns(GoldWarning, match="1 links between events more than 8 apart"):
        nlp.initialize(lambda: [example])
    passages = nlp.get_pipe("own").gold_items(example, Counter())
    assert sum(len(p.pairs) for p in passages) == 400 * 8 - 36
    assert sum(p.targets.sum() for p in passages) == 1
    assert max(len(p.events) for p in passages) <= 80


@pytest.mark.parametrize("component", [TEMPORAL, CAUSAL])
def test_avoided_sentences_and_documents_get_no_links(component, trained):
    nlp = component.blank(avoid="股价").from_bytes(trained(component).to_bytes())

    def links(text):
        return len(nlp(from_dict(nlp, BARE | {"text": text}))._.event_relations)

    assert links(RAIN["text"] + "股价下跌。") == 2
    assert links(RAIN["text"].replace("。", "，股价下跌。")) == 0
    assert links(RAIN["text"] + "股价下跌。" * 3) == 0
