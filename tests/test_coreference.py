import numpy as np
import pytest

from eventx_spacy import from_dict, to_dict
from eventx_spacy.models.agreement import disagree, telling_of

from .samples import COREFERENCE, RETOLD, event, link


@pytest.mark.parametrize(
    ("one", "other", "apart"),
    [
        ("5月8日", "5月9日", True),
        ("2022年5月", "2023年5月", True),
        ("3亿元", "5亿元", True),
        ("100万元", "100万美元", True),
        ("昨日", "今晚", True),
        ("昨日", "昨晚", False),
        ("120万股", "20万股", True),
        ("远航集团", "白石集团", True),
        ("青川实业", "松岭化工有限公司", True),
        ("王明远", "王启川", True),
        ("2023年5月8日", "8号", False),
        ("5月8日", "近日", False),
        ("近3亿元", "298,000,000元", False),
        ("１２０万股", "1,200,000股", False),
        ("120万股", "3.5%", False),
        ("青川实业", "青川实业集团有限公司", False),
        ("青川实业", "该公司", False),
        ("张某", "张启川", False),
        ("交警", "民警", False),
    ],
)
def test_what_rules_a_retelling_out(zh, one, other, apart):
    text = f"{one}事。{other}事。"
    events = [event(text, "事", "事", 0, 值=one), event(text, "事", "事", len(one) + 2, 值=other)]
    tellings = map(telling_of, from_dict(zh, {"text": text, "events": events})._.events)
    assert disagree(*tellings) == apart


def test_a_vague_telling_does_not_join_two_that_disagree(trained):
    nlp, text = trained(COREFERENCE), "以3亿元收购。此次收购。以5亿元收购。"
    events = [
        event(text, "收购", "收购", Object="3亿元"),
        event(text, "收购", "收购", 7),
        event(text, "收购", "收购", 12, Object="5亿元"),
    ]
    doc, pipe = from_dict(nlp, {"text": text, "events": events}), nlp.get_pipe("own")
    (item,) = pipe.make_items(doc)
    assert item.pairs.tolist() == [[0, 1], [0, 2], [1, 2]]
    pipe.write(doc, [(item, np.array([0.9, 0.0, 0.9]))])
    assert to_dict(doc)["relations"] == [link("SAME", 0, 1) | {"score": 0.9, "by": "own"}]


@pytest.mark.parametrize(("between", "links"), [("、", 0), ("。", 1)])
def test_two_figures_and_parties_of_one_sentence_are_two_happenings(trained, between, links):
    nlp, text = trained(COREFERENCE), f"2名乘客死亡{between}2名司机死亡。"
    parties = (0, "乘客"), (7, "司机")
    events = [event(text, "死亡", "死亡", i, Quantity="2名", Subject=who) for i, who in parties]
    doc, pipe = from_dict(nlp, {"text": text, "events": events}), nlp.get_pipe("own")
    pipe.write(doc, [(pipe.make_items(doc)[0], np.array([0.9]))])
    assert len(doc._.event_relations) == links


def test_the_lead_is_within_reach_of_the_last_paragraph_at_linear_cost(trained):
    nlp, filler = trained(COREFERENCE), "远航收购东岭。"

    def pairs(copies):
        text = RETOLD[0]["text"][:7] + filler * copies + "这次收购白石很顺利。"
        events = [event(text, "收购", "收购", 7 * i) for i in range(copies + 2)]
        items = nlp.get_pipe("own").make_items(from_dict(nlp, {"text": text, "events": events}))
        assert items[-1].events[0].trigger.start_char == 2
        assert [0, len(items[-1].events) - 1] in items[-1].pairs.tolist()
        return sum(len(item.pairs) for item in items)

    assert pairs(1000) < 10.5 * pairs(100)
