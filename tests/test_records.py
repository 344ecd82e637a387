from collections import Counter

import numpy as np
import pytest

from eventx_spacy import GoldWarning
from eventx_spacy.models.candidates import Candidates, pattern_spans
from eventx_spacy.models.records import Decoded, Reading

from .samples import NOTICES, RECORDS, record

PLEDGE = NOTICES[0]["text"]


def rows(doc):
    return [[argument.text for argument in found.arguments] for found in doc._.event_records]


def test_patterns():
    text = "2023年5月8日,1,200.5万股,300股占3.5%"
    assert [text[a:b] for a, b in pattern_spans(text)] == [
        "2023年5月8日",
        "1,200.5万股",
        "300股",
        "3.5%",
    ]


def test_mentions_pool_by_text_and_the_nearest_gives_the_distance():
    candidates = Candidates(["甲乙丙", "丁甲"], [(i, i + 1) for i in range(5)])
    assert candidates.entity.tolist() == [0, 1, 2, 3, 0]
    distances = candidates.distances(np.array([0, 2]), np.array([0, 2]))
    assert distances[..., 0].tolist() == [[0, 1, 2, -1], [-2, -1, 0, 1]]
    assert distances[1, :, 1].tolist() == [0, 0, 0, 1]


def test_every_occurrence_is_a_mention_unless_entities_are_given(trained):
    nlp, text = trained(RECORDS), "100股，2100股，100股"
    data = {"text": text, "records": [record(text, "质押", 数量="100股")]}

    def mentions(gold):
        (report,) = nlp.get_pipe("own").gold_items(RECORDS.examples(nlp, [gold])[0], Counter())
        return sorted(m.start for m in report.mentions[0] if m.label == 0)

    assert mentions(data) == [0, 11]
    assert mentions(data | {"entities": []}) == [0]


def test_values_that_it_cannot_point_at_are_reported():
    found = record(PLEDGE, "质押", 数量="100股")
    found["arguments"] += [
        {"role": "环节", "text": "筹备"},
        record(PLEDGE, "", 数量="2100股")["arguments"][0],
    ]
    nlp = RECORDS.blank()
    with pytest.warns(
        GoldWarning, match="1 second values of one role; 1 values that are not in the text"
    ):
        nlp.initialize(lambda: RECORDS.examples(nlp, [{"text": PLEDGE, "records": [found]}]))


def test_duplicate_partial_empty_and_unlikely_records_are_dropped(trained):
    nlp = trained(RECORDS)
    doc, pipe = nlp.make_doc(PLEDGE), nlp.get_pipe("own")
    (report,) = pipe.make_items(doc)
    candidates = Candidates(report.texts, [(0, 2), (7, 11), (18, 23)])
    holder, small, large = ("出质人", 0, 1.0), ("数量", 1, 1.0), ("数量", 2, 1.0)
    guesses = [
        (0.9, [holder, large]),
        (0.8, [holder, large]),
        (0.95, [large]),
        (0.9, []),
        (0.6, [holder, small]),
        (0.1, [small]),
    ]
    reading = Reading(
        candidates,
        candidates.spans[:, 0],
        None,
        np.ones(2),
        [Decoded(0, *guess) for guess in guesses],
    )
    pipe.write(doc, [(report, reading)])
    assert rows(doc) == [["白石", "100股"], ["白石", "2100股"]]


def test_offsets_point_into_text_from_a_pdf(trained):
    text = PLEDGE.replace("白石", "白 石").replace("2100", "2\u200b100")
    assert rows(trained(RECORDS)(text)) == [
        ["100股", "白 石", "远航"],
        ["2\u200b100股", "白 石", "东岭"],
    ]


def test_more_records_than_queries():
    nlp = RECORDS.overfit(RECORDS.blank(model={"queries": 1}))
    assert len(nlp(PLEDGE)._.event_records) == 2


def test_the_gate_keeps_ordinary_text_out_and_passes_a_short_notice(ready):
    pipe = ready.get_pipe("record_decoder")
    assert pipe.make_items(ready.make_doc("昨天下午，一辆货车在省道侧翻，造成两人受伤。")) == []
    short = "股东林望舒于2024年5月8日减持公司股份150万股，减持均价10.5元。"
    for text in (short, f"证券代码：600123 证券简称：青川实业\n{short}"):
        assert rows(ready(text))[0][:2] == ["林望舒", "150万股"]
