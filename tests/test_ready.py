"""The shipped pipeline, as users meet it."""

import json

import pytest
import spacy

from eventx_spacy import to_dict
from eventx_spacy.annotations.validate import validate

from .samples import DATA, ROOT, without_scores

HARD = [json.loads(line) for line in (DATA / "hard_texts.jsonl").read_bytes().splitlines()]
FINANCE, ACCIDENT, NOTICE = (
    p.read_text("utf-8") for p in sorted((ROOT / "assets/examples").iterdir())
)
PLAIN = HARD[0]["text"]


def facts(events):
    for event in events:
        trigger = event["type"], event["trigger"]["start"], event["trigger"]["end"]
        yield trigger
        yield from ((*trigger, a["role"], a["start"], a["end"]) for a in event["arguments"])


@pytest.mark.parametrize("case", HARD, ids=lambda case: case["id"])
def test_hard_texts(ready, case):
    doc = ready(case["text"])
    validate(found := to_dict(doc))
    assert doc.text == found["text"] == case["text"]
    assert set(facts(case["must_find"])) <= set(facts(found["events"]))


@pytest.mark.timeout(180)
def test_alone_in_a_batch_and_in_two_processes(ready):
    texts = [FINANCE, "", ACCIDENT, NOTICE, PLAIN]
    alone = [without_scores(to_dict(ready(text))) for text in texts]
    for options in ({}, {"n_process": 2, "batch_size": 2}):
        assert [without_scores(to_dict(doc)) for doc in ready.pipe(texts, **options)] == alone


def test_a_second_run_changes_nothing(ready):
    for text in (FINANCE, ACCIDENT, NOTICE):
        once = to_dict(doc := ready(text))
        assert to_dict(ready(doc)) == once


def test_line_breaks_change_no_tag_head_or_sentence(ready):
    def syntax(doc):
        words = [(t.text, t.tag_, t.dep_, t.head.text) for t in doc if not t.is_space]
        return words, len(list(doc.sents))

    broken = " \n" + "\n".join(FINANCE[i : i + 7] for i in range(0, len(FINANCE), 7))
    assert syntax(ready(broken)) == syntax(ready(FINANCE))
    assert syntax(ready(FINANCE))[1] == 2


def test_the_financial_event_keeps_a_shared_trigger(ready):
    assert [e.by for e in ready(PLAIN)._.events if e.trigger.text == "质押"] == ["finance_events"]


def test_an_omitted_subject_is_filled(ready):
    rescue = ready("消防员赶到现场。随即展开救援。")._.events[-1]
    (subject,) = (argument for argument in rescue.arguments if argument.role == "Subject")
    assert (subject.text, subject.filled_from.trigger.text) == ("消防员", "赶到")


def test_ordinary_news_has_no_financial_event_or_record(ready):
    doc = ready(ACCIDENT)
    assert {event.by for event in doc._.events} == {"news_triggers"}
    assert doc._.event_records == []


def test_a_value_on_the_last_page_is_found(ready):
    body, holding = NOTICE.split("截至")
    filler = "本公司及董事会全体成员保证信息披露内容的真实、准确和完整。" * 150
    for record in (records := ready(f"{body}{filler}截至{holding}")._.event_records):
        assert "86,400,000股" in [argument.text for argument in record.arguments]
    assert len(records) == 2


def test_a_long_list_of_records_is_not_cut(ready):
    rows = "".join(
        f"白石投资集团有限公司将其持有的公司股份{1000 + 37 * i}000股质押给远航证券股份有限公司，"
        f"质押开始日为2023年{i % 12 + 1}月{i // 2 + 1}日。"
        for i in range(40)
    )
    records = ready(f"关于控股股东股份质押的公告。{rows}")._.event_records
    dates = [a.text for record in records for a in record.arguments if a.role == "StartDate"]
    assert dates == [f"2023年{i % 12 + 1}月{i // 2 + 1}日" for i in range(40)]


def test_components_source_into_a_word_level_pipeline(ready):
    def host():
        nlp = spacy.blank("xx")
        nlp.add_pipe("entity_ruler").add_patterns([{"label": "ORG", "pattern": "青川实业"}])
        nlp.add_pipe("attribute_ruler").add([[{"ORTH": "质押给"}]], {"TAG": "VV"})
        return nlp

    def own(doc):
        return [(t.text, t.tag_, t.ent_type_) for t in doc]

    text, nlp = "青川实业 将 其 持有 的 1200万 股 质押给 远航证券 。", host()
    for name in ready.pipe_names[3:]:
        nlp.add_pipe(name, source=ready)
    doc = nlp(text)
    (pledge,) = (event for event in doc._.events if event.type == "质押")
    assert own(doc) == own(host()(text))
    assert (pledge.trigger.text, pledge.trigger.span.text) == ("质押", "质押给")
    assert ("obj-org", "远航证券") in [(a.role, a.text) for a in pledge.arguments]


@pytest.mark.slow
def test_zh_core_web_sm_keeps_its_own_annotations(ready):
    def own(doc):
        return [(t.text, t.tag_, t.head.i, t.ent_type_) for t in doc]

    nlp = spacy.load("zh_core_web_sm")
    before = own(nlp(PLAIN))
    for name in ready.pipe_names[3:]:
        nlp.add_pipe(name, source=ready)
    assert own(doc := nlp(PLAIN)) == before
    assert set(facts(HARD[0]["must_find"])) <= set(facts(to_dict(doc)["events"]))


def test_weights_stay_small():
    folders = ROOT / "pipelines/zh_eventx/zh_eventx/model", ROOT / "eventx_spacy/data"
    sizes = [path.stat().st_size for folder in folders for path in folder.rglob("*")]
    assert sum(sizes) < 50e6 and max(sizes) < 25e6


def test_financial_text_gets_no_links(ready):
    assert ready(FINANCE)._.event_relations == ready(NOTICE)._.event_relations == []
    assert ready(FINANCE + ACCIDENT)._.event_relations != []
