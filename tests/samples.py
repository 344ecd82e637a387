"""Tiny model-labelled corpora, and a way to overfit a component to them."""

import random
import warnings
from pathlib import Path

import numpy as np
import spacy
from spacy.training import Example
from thinc.api import Adam, fix_random_seed

from eventx_spacy import GoldWarning, from_dict, to_dict
from eventx_spacy.training.corpus import give

ROOT = Path(__file__).parent.parent
DATA = ROOT / "tests" / "data"


def at(text, value, after=0):
    start = text.index(value, after)
    return {"text": value, "start": start, "end": start + len(value)}


def event(text, type_, trigger, after=0, **roles):
    """A role's value is its text, or its text and the index of the event that lends it."""
    arguments = []
    for role, value in roles.items():
        if isinstance(value, tuple):
            arguments.append({"role": role, **at(text, value[0]), "filled_from": value[1]})
        else:
            arguments.append({"role": role, **at(text, value, after)})
    return {"type": type_, "trigger": at(text, trigger, after), "arguments": arguments}


def link(type_, source, target):
    return {"type": type_, "source": source, "target": target}


def record(text, type_, **roles):
    return {"type": type_, "arguments": [{"role": r, **at(text, v)} for r, v in roles.items()]}


def _overlaps():
    # One trigger with two types, one span with two roles, and two events of one type.
    a, b = "青川收购白石，远航回购股份。", "东岭卖出仓库，南浦售出码头。"
    yield (
        a,
        [
            event(a, "投资", "收购", 买方="青川", 标的="白石"),
            event(a, "转让", "收购", 受让方="青川"),
            event(a, "转让", "回购", 受让方="远航", 公司="远航"),
        ],
    )
    yield b, [event(b, "转让", "卖出", 公司="东岭"), event(b, "转让", "售出", 公司="南浦")]
    yield "今天天气很好。", []


OVERLAPS = [{"text": text, "events": events} for text, events in _overlaps()]

_RAIN, _FIRE = "暴雨引发滑坡，道路中断。", "仓库起火。消防员赶到现场。随即展开救援，同时疏散居民。"
NEWS = [
    {
        "text": _RAIN,
        "events": [
            event(_RAIN, "灾害", "暴雨"),
            event(_RAIN, "灾害", "滑坡"),
            event(_RAIN, "变化", "中断", Subject="道路"),
        ],
        "relations": [
            link("CAUSES", 0, 1),
            link("CAUSES", 1, 2),
            link("BEFORE", 0, 1),
            link("BEFORE", 1, 2),
        ],
    },
    {
        "text": _FIRE,
        "events": [
            event(_FIRE, "灾害", "起火", Subject="仓库"),
            event(_FIRE, "行动", "赶到", Subject="消防员"),
            event(_FIRE, "行动", "救援", Subject=("消防员", 1)),
            event(_FIRE, "行动", "疏散", Subject=("消防员", 1), Object="居民"),
        ],
        "relations": [link("BEFORE", 1, 2), link("SIMULTANEOUS", 2, 3)],
    },
    {"text": "今天天气很好。", "events": [], "relations": []},
]

_PLEDGE, _BUY = "白石公告。质押100股给远航。另质押2100股给东岭。", "青川回购自家股份。共计80股。"
NOTICES = [
    {
        "text": _PLEDGE,
        "records": [
            record(_PLEDGE, "质押", 数量="100股", 出质人="白石", 质权人="远航"),
            record(_PLEDGE, "质押", 数量="2100股", 出质人="白石", 质权人="东岭"),
        ],
    },
    {"text": _BUY, "records": [record(_BUY, "回购", 数量="80股", 买方="青川", 公司="青川")]},
    {"text": "今天天气很好。", "records": []},
]


_DEAL = "青川收购白石。远航收购东岭。这次收购白石很顺利。"
RETOLD = [
    {
        "text": _DEAL,
        "events": [
            event(_DEAL, "收购", "收购", Subject="青川", Object="白石"),
            event(_DEAL, "收购", "收购", 7, Subject="远航", Object="东岭"),
            event(_DEAL, "收购", "收购", 14, Object="白石"),
        ],
        "relations": [link("SAME", 0, 2)],
    },
    NEWS[-1],
]


class Component:
    def __init__(self, name, factory, architecture, data, given, measures, **settings):
        self.name, self.factory, self.architecture = name, factory, architecture
        self.data, self.given, self.measures, self.settings = data, given, measures, settings

    def blank(self, lang="zh", encoder=None, model=None, **settings):
        small = {"width": 48, "depth": 1, "dropout": 0.0, "character_dropout": 0.0}
        config = {"model": {"encoder": encoder or small, "dropout": 0.0, **(model or {})}}
        nlp = spacy.blank(lang)
        nlp.add_pipe(self.factory, "own", config=config | self.settings | settings)
        return nlp

    def start(self, nlp, data):
        """The Doc that the component is given."""
        return give(from_dict(nlp, {"events": []} | data), nlp.make_doc(data["text"]), self.given)

    def examples(self, nlp, data=None):
        return [Example(self.start(nlp, d), from_dict(nlp, d)) for d in data or self.data]

    def score(self, nlp, examples):
        scores = nlp.evaluate([Example(e.predicted.copy(), e.reference) for e in examples])
        return min(scores[f"{measure}_f"] for measure in self.measures)

    def overfit(self, nlp=None, examples=None, most_steps=400, until_perfect=True):
        fix_random_seed(0)
        nlp = nlp or self.blank()
        examples = examples or self.examples(nlp)
        with warnings.catch_warnings(action="ignore", category=GoldWarning):
            nlp.initialize(lambda: examples)
        optimizer, perfect = Adam(0.004), 0
        for step in range(1, most_steps + 1):
            nlp.update(random.sample(examples, len(examples)), sgd=optimizer)
            if (
                until_perfect
                and step % 10 == 0
                and (perfect := (perfect + 1) * (self.score(nlp, examples) == 1)) == 2
            ):
                break
        return nlp

    def results(self, nlp, data=None, **options):
        docs = (self.start(nlp, d) for d in data or self.data)
        return [to_dict(doc) for doc in nlp.pipe(docs, **options)]


TABLE = Component(
    "table_tagger",
    "eventx_table_tagger",
    "TableTagger",
    OVERLAPS,
    "nothing",
    ["trigger", "argument"],
)
ARGUMENTS = Component(
    "argument_tagger",
    "eventx_table_tagger",
    "TableTagger",
    NEWS,
    "triggers",
    ["argument"],
    given_triggers=True,
)
TRIGGERS = Component(
    "trigger_tagger", "eventx_trigger_tagger", "TriggerTagger", NEWS, "nothing", ["trigger"]
)
FILLER = Component(
    "argument_filler", "eventx_argument_filler", "ArgumentFiller", NEWS, "arguments", ["filled"]
)
TEMPORAL = Component(
    "temporal_linker", "eventx_temporal_linker", "TemporalLinker", NEWS, "arguments", ["temporal"]
)
CAUSAL = Component(
    "causal_tagger", "eventx_causal_tagger", "CausalTagger", NEWS, "arguments", ["causal_pair"]
)
RECORDS = Component(
    "record_decoder", "eventx_record_decoder", "RecordDecoder", NOTICES, "nothing", ["record"]
)
COREFERENCE = Component(
    "coreference", "eventx_coreference", "Coreference", RETOLD, "arguments", ["same_pair"]
)
COMPONENTS = [TABLE, ARGUMENTS, TRIGGERS, COREFERENCE, FILLER, TEMPORAL, CAUSAL, RECORDS]


def write_words(folder):
    """A file of word vectors, as the joint encoder starts from."""
    words = ["暴雨", "滑坡", "道路", "消防员", "仓库", "居民"]
    np.savez(path := folder / "words.npz", words=words, vectors=np.random.randn(len(words), 8))
    return str(path)


def without_scores(value):
    if isinstance(value, dict):
        return {key: without_scores(item) for key, item in value.items() if key != "score"}
    return [without_scores(item) for item in value] if isinstance(value, list) else value


def without_nulls(value):
    if isinstance(value, dict):
        return {key: without_nulls(item) for key, item in value.items() if item is not None}
    return list(map(without_nulls, value)) if isinstance(value, list) else value
