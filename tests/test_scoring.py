from dataclasses import astuple

from eventx_spacy.scoring import Scores, event_types

from .samples import NEWS, NOTICES, event, link, record


def counts(gold, predicted):
    scores = Scores([(gold, predicted)], event_types([gold]))
    return {name: astuple(count) for name, count in scores.totals.items()}, scores


def test_events_match_a_hand_count():
    gold = NEWS[1]
    text = gold["text"]
    events = [
        event(text, "行动", "起火", Subject="仓库"),
        event(text, "行动", "赶到", Object="现场"),
        event(text, "行动", "救援", Subject="消防员"),
        event(text, "行动", "疏散", Subject=("消防员", 2), Time=("随即", 2)),
        event(text, "别的", "展开"),
    ]
    found, scores = counts(gold, {"text": text, "events": events})
    assert found["trigger_id"] == (4, 4, 4)
    assert found["trigger"] == (3, 4, 4)
    assert found["argument"] == (1, 3, 3)
    assert found["argument_attached"] == (0, 3, 3)
    assert found["filled_Subject"] == found["filled"] == (1, 1, 2)
    assert scores.foreign == {"别的": 1}
    assert astuple(scores.by_label["argument"]["行动/Subject"]) == (1, 2, 1)


def test_links_are_directed_unless_simultaneous():
    links = [link("BEFORE", 2, 1), link("SIMULTANEOUS", 3, 2)]
    assert counts(NEWS[1], NEWS[1] | {"relations": links})[0]["temporal"] == (1, 2, 2)
    found, _ = counts(NEWS[0], NEWS[0] | {"relations": [link("CAUSES", 0, 2)]})
    assert (found["causal_pair"], found["cause"], found["effect"]) == (
        (0, 1, 2),
        (1, 1, 2),
        (1, 1, 2),
    )


def test_records_pair_with_the_most_similar():
    text = NOTICES[0]["text"]
    guesses = [
        record(text, "质押", 数量="2100股", 质权人="远航"),
        record(text, "质押", 数量="100股", 出质人="白石", 质权人="远航"),
        record(text, "回购", 数量="100股"),
    ]
    found, _ = counts(NOTICES[0], {"text": text, "records": guesses})
    assert found["record"] == found["record_multi"] == (4, 6, 6)


def test_a_layer_that_the_gold_lacks_is_not_scored():
    assert counts({"text": NEWS[0]["text"]}, NEWS[0])[0] == {"filled": (0, 0, 0)}


def test_an_uncovered_role_and_an_unjudged_status_are_not_wrong():
    text = "甲厂裁员三人，乙厂停产。"
    events = [event(text, "裁员", "裁员", 公司="甲厂"), event(text, "停产", "停产")]
    events[1]["status"] = "planned"
    gold = {"text": text, "events": events, "covers": {"roles": {"裁员": ["公司"]}}}
    guess = event(text, "裁员", "裁员", 公司="甲厂", 人数="三人") | {"status": "planned"}
    found, _ = counts(gold, {"text": text, "events": [guess, events[1]]})
    assert found["argument"] == found["planned"] == (1, 1, 1)
