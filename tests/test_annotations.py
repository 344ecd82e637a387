import pickle
from dataclasses import replace

import pytest
from spacy.tokens import Doc, DocBin

from eventx_spacy import (
    Argument,
    Event,
    EventxError,
    Mention,
    Relation,
    causal_chains,
    from_dict,
    to_dict,
    to_networkx,
)
from eventx_spacy.annotations.ownership import replace_arguments, replace_events, replace_relations

from .samples import NEWS, event, link

RAIN, FIRE = NEWS[:2]
FULL = {
    "id": 7,
    "date": "2024-05-09",
    "meta": {"来源": ["晚报", {"版": 3}]},
    "covers": {"relations": ["CAUSES"], "roles": {"emergency": ["Object"]}},
    "text": "货车侧翻，两人受伤。",
    "events": [
        {
            "type": "emergency",
            "score": 0.97,
            "by": "finder",
            "trigger": {"text": "侧翻", "start": 2, "end": 4},
            "arguments": [
                {
                    "role": "Object",
                    "text": "货车",
                    "start": 0,
                    "end": 2,
                    "score": 0.91,
                    "label": "车辆",
                    "value": {"name": "货车"},
                    "filled_from": None,
                }
            ],
        },
        {
            "type": "stateChange",
            "status": "possible",
            "trigger": {"text": "受伤", "start": 7, "end": 9},
            "arguments": [
                {"role": "Place", "text": "货车", "start": 0, "end": 2, "filled_from": 0}
            ],
        },
    ],
    "relations": [{"type": "CAUSES", "source": 0, "target": 1, "score": 0.88}],
    "records": [
        {
            "type": "事故",
            "arguments": [
                {"role": "等级", "text": "一般", "start": None, "end": None, "label": "级别"}
            ],
        }
    ],
    "entities": [{"label": "车", "text": "货车", "start": 0, "end": 2}],
}


def through_docbin(doc):
    stored = DocBin(store_user_data=True, docs=[doc]).to_bytes()
    return next(DocBin(store_user_data=True).from_bytes(stored).get_docs(doc.vocab))


@pytest.mark.parametrize(
    "data", [FULL, {"text": ""}, {"text": "好", "events": []}, {"text": "好", "records": []}]
)
@pytest.mark.parametrize(
    "copy", [Doc.copy, through_docbin, lambda d: pickle.loads(pickle.dumps(d))]
)
def test_exactly_the_set_layers_survive(zh, data, copy):
    assert to_dict(copy(from_dict(zh, data))) == data


def test_views(zh):
    doc = from_dict(zh, FULL)
    crash, hurt = doc._.events
    assert repr(crash) == "Event(emergency, '侧翻'[2:4], Object='货车', score=0.97)"
    assert (
        repr(doc._.event_relations) == "[Relation('侧翻'[2:4] -CAUSES-> '受伤'[7:9], score=0.88)]"
    )
    assert hurt.arguments[0].filled_from == crash
    assert crash.arguments[0].filled_from is None
    assert doc._.event_records[0].arguments[0].span is None


def test_layers_are_empty_lists_until_set(zh):
    doc = zh("好")
    assert doc._.events == doc._.event_relations == doc._.event_records == []
    assert doc[0]._.causal_tag == "O"


def test_a_span_covers_a_mention_that_cuts_words(zh):
    doc = Doc(zh.vocab, words=["股份", "质押式", "回购"], spaces=[False, True, False])
    assert Mention(doc, 2, 4).span.text == "质押式"
    assert Mention(doc, 1, 6).span.text == doc.text
    doc._.events = [Event("质押", Mention(doc, 2, 4))]
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[:2])
    assert doc._.events[0].trigger.span.text == "股份质押式"


def test_a_part_of_a_doc_takes_no_stale_offsets(zh):
    assert from_dict(zh, FULL)[5:].as_doc(copy_user_data=True)._.events == []


def test_unsorted_events_keep_their_links(zh):
    data = {
        "text": RAIN["text"],
        "events": RAIN["events"][::-1],
        "relations": [link("CAUSES", 2, 1)],
    }
    assert to_dict(from_dict(zh, data))["relations"] == [link("CAUSES", 0, 1)]


def test_two_events_of_one_type_and_trigger_stay_apart(zh):
    data = {"text": RAIN["text"], "events": [RAIN["events"][0]] * 2, "relations": [link("X", 1, 0)]}
    assert to_dict(through_docbin(from_dict(zh, data))) == data


def test_removing_an_event_removes_its_links_and_fills(zh):
    doc = from_dict(zh, FIRE)
    doc._.events = [e for e in doc._.events if e.trigger.text != "赶到"]
    assert [[a.text for a in e.arguments] for e in doc._.events] == [["仓库"], [], ["居民"]]
    assert to_dict(doc)["relations"] == [link("SIMULTANEOUS", 1, 2)]


def test_editing_an_event_keeps_its_links(zh):
    doc = from_dict(zh, RAIN)
    doc._.events = [replace(e, type="其他") for e in doc._.events]
    assert to_dict(doc)["relations"] == RAIN["relations"]


def test_users_assign_views_or_dicts(zh):
    doc = zh(RAIN["text"])
    doc._.events = RAIN["events"][1:]
    doc._.events += [Event("灾害", Mention(doc, 0, 2))]
    doc._.event_relations = [Relation("CAUSES", *doc._.events[:2]), *RAIN["relations"][1:]]
    assert to_dict(doc) == RAIN
    with pytest.raises(TypeError, match="Assign a new list"):
        doc._.events.append(doc._.events[0])
    with pytest.raises(EventxError, match="another text"):
        zh("完全不同的另一段文字，也很长。")._.events = doc._.events


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"text": "货车侧面，两人受伤。"}, "holds '侧面', not '侧翻'"),
        ({"text": "货车"}, "not inside the text"),
        ({"relations": [link("CAUSES", 0, 2)]}, "event 2, which is missing"),
        ({"relations": [link("CAUSES", -1, 0)]}, "event -1, which is missing"),
        ({"relations": [link("CAUSES", 1, 1)]}, "to itself"),
        ({"events": [{"type": "x"}]}, "events.0.trigger: field required"),
        ({"events": [FULL["events"][0] | {"staus": "planned"}]}, "events.0.staus: unknown key"),
        ({"events": [FULL["events"][0] | {"status": "done"}]}, "events.0.status: .*'happened'"),
        ({"relations": [link("CAUSES", 0, 1) | {"why": 1}]}, "relations.0.why: unknown key"),
        ({"records": [{"type": "x", "arguments": [{"role": "a", "text": "b", "c": 1}]}]}, "c: unk"),
        ({"covers": {"links": []}}, "covers.links: unknown key"),
    ],
)
def test_bad_gold_names_the_document(zh, change, message):
    with pytest.raises(EventxError, match=f"document 7: .*{message}"):
        from_dict(zh, FULL | change)


def test_same_as_is_the_first_telling_however_the_links_run(zh):
    doc = from_dict(zh, FIRE | {"relations": [link("SAME", 2, 3), link("SAME", 2, 1)]})
    assert [event.same_as for event in doc._.events] == [None, None, *[doc._.events[1]] * 2]
    assert doc._.event_relations[0].family == "sameness"


def test_a_rerun_replaces_only_its_own(zh):
    doc = from_dict(zh, {"text": RAIN["text"], "events": RAIN["events"][:1]})

    def found(*spans):
        return [Event("新", Mention(doc, *span), by="finder") for span in spans]

    replace_events(doc, "finder", found((1, 3), (4, 6), (9, 11)))
    rain, slide, cut = doc._.events
    assert (rain.by, slide.trigger.text) == (None, "滑坡")
    replace_arguments(doc, "other", {slide.key: [Argument(doc, 7, 9, "Place", by="other")]})
    replace_relations(doc, "linker", [Relation("X", rain, e, by="linker") for e in (slide, cut)])
    replace_events(doc, "finder", found((4, 6)))
    assert [len(e.arguments) for e in doc._.events] == [0, 1]
    assert [r.target.trigger.text for r in doc._.event_relations] == ["滑坡"]


def test_causal_tags_chains_and_graph(zh):
    doc = from_dict(zh, RAIN)
    rain, slide, cut = doc._.events
    assert "".join(token._.causal_tag for token in doc) == "CCOOEEOOOEEO"
    assert (slide.causes, slide.effects, rain.causes) == ([rain], [cut], [])
    assert causal_chains(doc) == [[rain, slide, cut]]
    graph = to_networkx(doc)
    assert graph.nodes[1]["text"] == "滑坡"
    assert sorted(graph.edges) == [
        (0, 1, "BEFORE"),
        (0, 1, "CAUSES"),
        (1, 2, "BEFORE"),
        (1, 2, "CAUSES"),
    ]


def test_a_token_with_a_cause_and_an_effect_on_it_is_an_effect(zh):
    doc = Doc(zh.vocab, words=["杀死"])
    doc._.events = [event("杀死", "攻击", "杀"), event("杀死", "死亡", "死")]
    doc._.event_relations = [link("CAUSES", 0, 1), link("CAUSES", 1, 0)]
    assert doc[0]._.causal_tag == "E"
    assert [len(chain) for chain in causal_chains(doc)] == [3]
