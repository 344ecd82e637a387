import math
from collections import Counter
from itertools import compress, product

import pytest
import spacy
import torch
from spacy.pipeline import Sentencizer
from spacy.tokens import Doc, DocBin
from spacy.training import Corpus, Example

from eventx_spacy import EventxError, GoldWarning, from_dict, to_dict
from eventx_spacy.models.parse_features import read_parse
from eventx_spacy.scoring import Scores, event_types
from eventx_spacy.shims import module_of

from .samples import ARGUMENTS, NEWS, OVERLAPS, TABLE, TRIGGERS, at, event


def initialized(component, data):
    nlp = component.blank()
    nlp.initialize(lambda: component.examples(nlp, data))
    return nlp


def test_gold_tables_decode_to_the_gold_even_far_into_an_endless_sentence():
    text = "很" * 900 + "青川 收购白 石" + "好" * 500
    data = [
        *OVERLAPS,
        {"text": text, "events": [event(text, "投资", "收购", 买方="青川", 标的="白 石")]},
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


def test_labels_that_spacys_reader_drops_are_reported(tmp_path):
    nlp = spacy.blank("zh")
    texts = "青川收购白石。", "青川发文。远航收购东岭。"
    docs = [from_dict(nlp, {"text": t, "events": [event(t, "收购", "收购")]}) for t in texts]
    docs = map(Sentencizer(), docs)
    DocBin(docs=docs, store_user_data=True).to_disk(tmp_path / "a.spacy")
    nlp.add_pipe("eventx_trigger_tagger")
    with pytest.warns(GoldWarning, match="2 documents with no eventx labels"):
        nlp.initialize(lambda: Corpus(tmp_path / "a.spacy", max_length=10)(nlp))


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


@pytest.mark.parametrize(
    "parses",
    [
        [{"tags": ["NN", "PU", "AD", "VV", "VV"]}, {"tags": ["AD", "PU", "NN", "VV", "VV"]}],
        [{"heads": heads, "deps": ["dep"] * 5} for heads in ([4, 0, 1, 4, 4], [1, 2, 4, 4, 4])],
    ],
    ids=["tags", "heads"],
)
def test_the_parse_can_decide_an_argument(parses):
    """The text is the same, so only its tags, or its heads, tell who bought."""
    nlp, text = TABLE.blank(model={"parse_dropout": 0.0}), "甲、乙收购"
    examples = [
        Example(
            Doc(nlp.vocab, list(text), [False] * 5, **parse),
            from_dict(nlp, {"text": text, "events": [event(text, "投资", "收购", 买方=buyer)]}),
        )
        for parse, buyer in zip(parses, "甲乙", strict=True)
    ]
    TABLE.overfit(nlp, examples)
    found = [[a.text for e in nlp(x.predicted)._.events for a in e.arguments] for x in examples]
    assert found == [["甲"], ["乙"]]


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


def judged(text, trigger, status, **roles):
    return {"text": text, "events": [event(text, "收购", trigger, **roles) | {"status": status}]}


@pytest.mark.parametrize("component", [TABLE, TRIGGERS], ids=lambda component: component.name)
def test_status_is_learned_where_the_gold_has_it(component, trained):
    data = [
        judged("青川拟收购白石。", "收购", "planned", 买方="青川"),
        judged("青川已收购白石。", "收购", "happened", 买方="青川"),
        judged("青川否认收购白石。", "收购", "negated", 买方="青川"),
    ]
    nlp = component.blank()
    component.overfit(nlp, component.examples(nlp, data))
    assert [nlp(d["text"])._.events[0].status for d in data] == ["planned", "happened", "negated"]
    assert trained(component)(component.data[0]["text"])._.events[0].status is None


@pytest.mark.parametrize("component", [TABLE, TRIGGERS], ids=lambda component: component.name)
def test_a_type_that_is_not_covered_is_unknown_and_not_absent(component):
    text = "青川收购白石，远航回购股份。"
    buy, back = event(text, "投资", "收购", 买方="青川"), event(text, "转让", "回购", 公司="远航")
    parts = [{"text": text, "events": [e], "covers": {"events": [e["type"]]}} for e in (buy, back)]
    nlp = component.blank(threshold=0.8)
    component.overfit(nlp, component.examples(nlp, parts), most_steps=200, until_perfect=False)
    assert [found.type for found in nlp(text)._.events] == ["投资", "转让"]


def test_a_role_that_is_not_covered_is_not_learned():
    nlp = initialized(TABLE, OVERLAPS)
    data = OVERLAPS[1] | {"covers": {"roles": {"转让": []}}}
    pipe, (example,) = nlp.get_pipe("own"), TABLE.examples(nlp, [data])
    row = pipe.gold_items(example, Counter())[0].rows[0]
    assert list(compress(pipe.schema.roles, row.roles)) == ["公司"]


@pytest.mark.parametrize("component", [TABLE, TRIGGERS], ids=lambda component: component.name)
def test_a_soft_label_is_learned_as_far_as_its_score(component):
    text = "青川收购白石。"
    data = {"text": text, "events": [event(text, "投资", "收购", 买方="青川") | {"score": 0.7}]}

    def score(facts):
        nlp = component.blank(threshold=0.2)
        examples = component.examples(nlp, [data | facts] * 24)
        return component.overfit(nlp, examples, 100, until_perfect=False)(text)._.events[0].score

    assert score({"soft": True}) == pytest.approx(0.7, abs=0.12)
    assert score({}) > 0.9


@pytest.mark.parametrize("component", [TABLE, ARGUMENTS], ids=lambda component: component.name)
def test_one_trigger_tells_several_events(component):
    each, both = "昨日甲、乙分别减持3股和5股。", "昨日甲、乙一起减持3股。"
    joint = event(both, "减持", "减持", 时间="昨日", 股东="甲", 数量="3股")
    joint["arguments"].append({"role": "股东", **at(both, "乙")})
    pairs = (("甲", "3股"), ("乙", "5股"))
    apart = [event(each, "减持", "减持", 时间="昨日", 股东=who, 数量=n) for who, n in pairs]
    nlp = component.blank()
    data = [{"text": each, "events": apart}, {"text": both, "events": [joint]}]
    component.overfit(nlp, component.examples(nlp, data), 150, until_perfect=False)

    def told(text):
        doc = nlp(component.start(nlp, {"text": text, "events": [event(text, "减持", "减持")]}))
        assert to_dict(doc) == to_dict(nlp(doc.copy()))
        return [[a.text for a in found.arguments] for found in doc._.events]

    assert told(each) == [["昨日", "甲", "3股"], ["昨日", "乙", "5股"]]
    assert told(both) == [["昨日", "甲", "乙", "3股"]]


def test_arguments_across_sentences_stay_in_their_paragraph():
    text = "昨晚起火。两人受伤。损失3万元。"
    events = [
        event(text, "火灾", "起火", Time="昨晚"),
        event(text, "受伤", "受伤", Time=("昨晚", 0), Amount="3万元"),
    ]
    events[1]["arguments"][1]["label"] = "损失"
    nlp = ARGUMENTS.blank(across_sentences=True)
    ARGUMENTS.overfit(nlp, ARGUMENTS.examples(nlp, [{"text": text, "events": events}]), 120, False)

    def hurt(text):
        bare = [event(text, "火灾", "起火"), event(text, "受伤", "受伤")]
        return nlp(from_dict(nlp, {"text": text, "events": bare}))._.events[1].arguments

    time, amount = hurt(text)
    assert (time.text, time.filled_from.type) == ("昨晚", "火灾")
    assert (amount.text, amount.label, amount.filled_from) == ("3万元", "损失", None)
    assert {a.text for a in hurt(text.replace("。", "。\n"))}.isdisjoint(["昨晚", "3万元"])


def test_the_tied_crf_sums_over_every_type():
    """Brute force: the probabilities of all the ways to label a text add up to 1."""
    text, nlp = "起火", initialized(TRIGGERS, NEWS)
    pipe = nlp.get_pipe("own")
    with torch.no_grad():
        for weights in module_of(pipe.model).parameters():
            weights.normal_(std=0.2)
    layouts = [[], ["起"], ["火"], ["起火"], ["起", "火"]]
    losses = [
        nlp.update(TRIGGERS.examples(nlp, [{"text": text, "events": events}]), sgd=False)["own"]
        for words in layouts
        for kinds in product(pipe.labels, repeat=len(words))
        for events in [[event(text, *pair) for pair in zip(kinds, words, strict=True)]]
    ]
    assert sum(math.exp(-loss) for loss in losses) == pytest.approx(1, abs=0.02)


@pytest.mark.parametrize(("marked", "meant"), [("planned", "happened"), ("happened", None)])
def test_an_unmarked_event_has_happened_where_only_others_are_marked(marked, meant):
    text = "甲厂拟迁址，乙厂搬迁。"
    events = [event(text, "迁址", "迁址") | {"status": marked}, event(text, "迁址", "搬迁")]
    nlp = initialized(TRIGGERS, [data := {"text": text, "events": events}])
    pipe, unmarked = nlp.pipeline[-1][1], from_dict(nlp, data)._.events[1]
    assert [*pipe.schema.statuses, None][pipe.status_id(unmarked)] == meant
