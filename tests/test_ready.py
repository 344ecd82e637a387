"""The shipped pipeline, as users meet it."""

import json
import runpy
from collections import Counter

import pytest
import spacy
import torch

from eventx_spacy import causal_chains, to_dict
from eventx_spacy.annotations.validate import validate
from eventx_spacy.corpora import read_corpus
from eventx_spacy.encoders.shared import reader_of
from eventx_spacy.outputs.catalogue import catalogue
from eventx_spacy.scoring import Scores, event_types
from eventx_spacy.text import TextView

from .samples import DATA, ROOT, without_scores

HARD = [json.loads(line) for line in (DATA / "hard_texts.jsonl").read_bytes().splitlines()]
FINANCE, ACCIDENT, NOTICE = (
    p.read_text("utf-8") for p in sorted((ROOT / "assets/examples").iterdir())
)
PLAIN = HARD[0]["text"]
# Model-written and model-labelled. Nothing was trained or tuned on them.
OWN = read_corpus(DATA / "own_passages.jsonl")


@pytest.fixture(scope="module")
def finance():
    nlp = spacy.load("zh_eventx")
    nlp.enable_pipe("finance_events")
    return nlp


def facts(events):
    for event in events:
        trigger = event["type"], event["trigger"]["start"], event["trigger"]["end"]
        yield trigger
        yield from ((*trigger, a["role"], a["start"], a["end"]) for a in event["arguments"])


@pytest.mark.parametrize("case", HARD, ids=lambda case: case["id"])
def test_hard_texts(ready, finance, case):
    doc = finance(case["text"])
    validate(found := to_dict(doc))
    assert doc.text == found["text"] == case["text"]
    wanted = set(facts(case["must_find"]))
    assert wanted <= set(facts(found["events"]))
    triggers = {fact for fact in wanted if len(fact) == 3}
    assert triggers <= set(facts(to_dict(ready(case["text"]))["events"]))


def test_the_weights_hold_their_floor(ready):
    found = map(to_dict, ready.pipe(data["text"] for data in OWN))
    totals = Scores(zip(OWN, found, strict=True), event_types(OWN)).totals
    floors = {"trigger": 0.87, "argument_any": 0.82, "causal_pair": 0.6}
    assert {name: totals[name].f for name, least in floors.items() if totals[name].f < least} == {}


@pytest.mark.timeout(180)
def test_alone_in_a_batch_and_in_two_processes(ready):
    texts = [FINANCE, "", ACCIDENT, NOTICE, PLAIN, *(data["text"] for data in OWN[:30])]
    alone = [without_scores(to_dict(ready(text))) for text in texts]
    assert all(any(data[layer] for data in alone) for layer in ("events", "relations", "records"))
    for options in ({}, {"n_process": 2, "batch_size": 2}):
        assert [without_scores(to_dict(doc)) for doc in ready.pipe(texts, **options)] == alone


def test_the_encoder_multiplies_in_bytes_and_gives_the_same_bits_in_any_batch(ready):
    network = reader_of(ready.get_pipe("news_triggers").model).network
    assert all(layer.limits is not None for layer in network.characters.layers)
    texts = ["火", "起火", *(TextView(data["text"]).text for data in OWN[:60])]
    with torch.inference_mode():
        assert torch.equal(network(texts), torch.cat([network([text]) for text in texts]))


@pytest.mark.parametrize(
    ("words", "status"), [("并未", "negated"), ("可能", "possible"), ("已", "happened")]
)
def test_a_status_reaches_past_a_long_object(ready, words, status):
    (pledge,) = ready(f"林望舒{words}将其持有的青川汽车500万股质押给白石银行。")._.events
    assert pledge.status == status


def test_a_second_run_changes_nothing(ready):
    for text in (FINANCE, ACCIDENT, NOTICE):
        once = to_dict(doc := ready(text))
        assert once["events"] and to_dict(ready(doc)) == once


def test_wrapped_lines_change_no_tag_head_or_sentence(ready):
    def syntax(doc):
        words = [(t.text, t.tag_, t.dep_, t.head.text) for t in doc if not t.is_space]
        return words, len(list(doc.sents))

    broken = " \n" + "\n".join(FINANCE[i : i + 20] for i in range(0, len(FINANCE), 20))
    assert syntax(ready(broken)) == syntax(ready(FINANCE))
    assert syntax(ready(FINANCE))[1] == 2


def test_finance_events_answers_for_its_types_once_it_is_enabled(ready, finance):
    for nlp, by, role in (
        (ready, "news_triggers", "Party"),
        (finance, "finance_events", "obj-org"),
    ):
        (pledge,) = (event for event in nlp(PLAIN)._.events if event.type == "质押")
        assert pledge.by == by and role in {argument.role for argument in pledge.arguments}
    assert [e.type for e in finance(ACCIDENT)._.events] == [
        e.type for e in ready(ACCIDENT)._.events
    ]


@pytest.mark.parametrize("name", ["news_triggers", "finance_events"])
def test_a_finder_works_alone(name):
    assert [e.type for e in spacy.load("zh_eventx", enable=[name])(PLAIN)._.events] == ["质押"]


@pytest.mark.parametrize(
    ("verb", "status"),
    [("已", "happened"), ("拟", "planned"), ("或将", "possible"), ("否认", "negated")],
)
def test_status(ready, verb, status):
    (event,) = ready(f"岚溪电子{verb}收购栖鹭科技。")._.events
    assert (event.type, event.status) == ("收购", status)
    assert [(a.role, a.label) for a in event.arguments] == [
        ("Subject", "收购方"),
        ("Object", "标的"),
    ]


def test_an_argument_may_be_in_the_next_sentence(ready):
    event = ready("岚溪电子收购了栖鹭科技。交易金额为5.6亿元。")._.events[0]
    assert ("Amount", "5.6亿元") in [(a.role, a.text) for a in event.arguments]


def test_headlines_stay_apart(ready):
    doc = ready((DATA / "files/headlines.txt").read_text("utf-8"))
    lines = [
        {doc.text.count("\n", 0, m.start_char) for m in (e.trigger, *e.arguments)}
        for e in doc._.events
    ]
    assert lines == [{0}, {1}, {2}, {3}]


def test_ordinary_news_has_no_record(ready):
    assert ready(ACCIDENT)._.event_records == []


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
    assert ("Party", "远航证券") in [(a.role, a.text) for a in pledge.arguments]


@pytest.mark.slow
def test_zh_core_web_sm_keeps_its_own_annotations(ready):
    def own(doc):
        return [(t.text, t.tag_, t.head.i, t.ent_type_) for t in doc]

    nlp = spacy.load("zh_core_web_sm")
    before = own(nlp(PLAIN))
    for name in ready.component_names[3:]:
        nlp.add_pipe(name, source=ready)
    assert own(doc := nlp(PLAIN)) == before
    assert set(facts(HARD[0]["must_find"])) <= set(facts(to_dict(doc)["events"]))


def test_weights_stay_small():
    folders = ROOT / "pipelines/zh_eventx/zh_eventx/model", ROOT / "eventx_spacy/data"
    sizes = [path.stat().st_size for folder in folders for path in folder.rglob("*")]
    assert sum(sizes) < 60e6 and max(sizes) < 25e6


@pytest.mark.parametrize(
    ("text", "chains"),
    [
        ("法院门口一辆货车侧翻，造成两人受伤。", [["侧翻", "受伤"]]),
        ("一辆货车侧翻，未造成人员伤亡。", []),
        ("因资金不足，青川实业终止收购岚溪电子。", [["不足", "收购"]]),
        ("岚溪电子因财务造假被罚款500万元。", [["财务造假", "罚款"]]),
    ],
)
def test_causes_on_any_text(ready, text, chains):
    assert [[e.trigger.text for e in chain] for chain in causal_chains(ready(text))] == chains


def test_the_types_are_listed_as_the_docs_list_them(ready, eventx):
    rows = [json.loads(line) for line in eventx("types", "--json").out.splitlines()]
    assert Counter(row["component"] for row in rows) == {
        "news_triggers": 101,
        "finance_events": 10,
        "record_decoder": 5,
    }
    assert all(row["english"] and all(row["roles"].values()) for row in rows)
    assert rows == catalogue(ready) and "召回方" in eventx("types").out
    lines = runpy.run_path(ROOT / "scripts/make_types_page.py")["lines"](ready)
    assert "\n".join(lines) + "\n" == (ROOT / "docs/types.md").read_text("utf-8")
