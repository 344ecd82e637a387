"""Tiny made-up sources and labels, in the forms that the recipe of zh_eventx reads."""

import gzip
import json
from itertools import pairwise, product
from zipfile import ZipFile

import srsly

from eventx_spacy.files import json_line

from .samples import at, event, link

NAMES = [
    a + b for a, b in product(("青川", "岚溪", "白石", "远航", "东岭"), ("实业", "电子", "科技"))
]
SPLITS = ("train", "dev", "test")
ARTICLE = """<Body><Content><Paragraph>
<Event eid="e1"><Time>昨日</Time><Object sid="s1-s2">{}的货车</Object>
<Denoter type="emergency">侧翻</Denoter></Event>，随后
<Event eid="e2"><Denoter type="stateChange">起火</Denoter></Event>。</Paragraph></Content>
<eRelation relType="Causal" cause_eid="e1" effect_eid="e2"/></Body>"""
RECORDS = {
    "EquityPledge": ("质押给", "Pledger", "PledgedShares", "Pledgee"),
    "EquityFreeze": ("被冻结于", "EquityHolder", "FrozeShares", "LegalInstitution"),
    "EquityRepurchase": ("回购自", "CompanyName", "RepurchasedShares", None),
    "EquityOverweight": ("增持自", "EquityHolder", "TradedShares", None),
    "EquityUnderweight": ("减持给", "EquityHolder", "TradedShares", None),
}


def _sentence(id_, name):
    def span(word):
        return {"span": [at(text, word)["start"], at(text, word)["end"]], "word": word}

    text = f"{name}于{len(id_)}月以{id_[-2:].strip('-')}亿元收购南浦汽车，交易已经完成。"
    found = {"type": "收购", "trigger": span("收购"), "args": {"sub-org": [span(name)]}}
    return {"id": id_, "content": text, "events": [found]}


def _notice(id_, name, kind):
    verb, *roles = RECORDS[kind]
    values = [f"{name}股份有限公司", "1200000股", "南浦证券"]
    line = f"{values[0]}将{values[1]}{verb}{values[2]}。"
    slots = {role: value for role, value in zip(roles, values, strict=True) if role}
    plain = [f"本次{word}不会导致控制权发生变更，敬请投资者注意风险。" for word in ("变动", "事项")]
    return id_, {
        "sentences": ["一、基本情况", line, *plain],
        "ann_mspan2dranges": {
            v: [[1, line.index(v), line.index(v) + len(v)]] for v in slots.values()
        },
        "ann_mspan2guess_field": {value: role for role, value in slots.items()},
        "recguid_eventname_eventdict_list": [[0, kind, slots]],
    }


def _write_labels(folder):
    """A few of our own passages, which hold their text. Gives the texts of some others."""
    passages = list(srsly.read_gzip_jsonl(folder / "train/composed.jsonl.gz"))
    types = list(srsly.read_jsonl(folder / "open_types.jsonl"))
    for data in passages:
        order = [link("BEFORE", *pair) for pair in pairwise(range(len(data["events"])))]
        data["relations"] += order
        data["covers"] = {"relations": ["CAUSES", "SAME", "BEFORE"]}
    for number, path in enumerate(sorted(folder.glob("*/*.jsonl.gz"))):
        documents = passages[number * 40 :][:40]
        if path.parent.name == "open":
            documents = [
                {"id": f"written/{kind}", "text": text, "covers": {"events": [kind]}}
                | {"events": [event(text, kind, cue, Time="昨日")]}
                for kind, cue in ((t["type"], t["cues"][0]) for t in types[number * 10 :][:10])
                for text in [f"青川实业昨日{cue}。"]
            ]
        path.write_bytes(gzip.compress(b"".join(map(json_line, documents))))
    nouns = "".join(f"雨停了。当地的{entry['type']}机构很多，各有所长。" for entry in types[:90])
    return [data["text"] for data in passages[-300:]] + [nouns]


def write(project):
    """Put stand-ins in place of the project's downloads, splits and labels."""
    ids = {
        corpus: [(split, f"{corpus}-{split}-{i}") for split in splits for i in range(len(NAMES))]
        for corpus, splits in {
            "cec": SPLITS,
            "ceec": ["train"],
            "fewfc": SPLITS,
            "chfinann": [*SPLITS, "more_train"],
        }.items()
    }
    for corpus, rows in ids.items():
        (project / f"splits/{corpus}.tsv").write_text("".join(f"{s}\t{i}\n" for s, i in rows))

    def named(corpus):
        return [(id_, NAMES[i % len(NAMES)]) for i, (_, id_) in enumerate(ids[corpus])]

    texts, kinds = _write_labels(project / "labels"), list(RECORDS)
    notices = [_notice(*pair, kinds[i % 5]) for i, pair in enumerate(named("chfinann"))]
    sentences = "\n".join(json.dumps(_sentence(*pair)) for pair in named("fewfc"))
    archives = {
        "crud": {"x/80000_docs/documents_1": "\n".join(texts)},
        "chinese_tdt": {"x/a.train.txt": "filename:a\n" + "\n".join(texts[:40])},
        "casee": {"x/FewFC/data/all.json": sentences},
        "de_ppn": {"x/all.json": json.dumps(notices)},
        "docee": {},
        "feed": {},
    } | {c: {f"x/{i}.xml": ARTICLE.format(name) for i, name in named(c)} for c in ("cec", "ceec")}
    (project / "assets").mkdir()
    for name, files in archives.items():
        with ZipFile(project / f"assets/{name}.zip", "w") as archive:
            for path, content in files.items():
                archive.writestr(path, content)
