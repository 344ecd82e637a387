"""Put FewFC and CEC into the news schema, where their labels map, saying what they cover."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import srsly
import typer

from eventx_spacy.annotations.validate import Json
from eventx_spacy.corpora import read_corpus
from eventx_spacy.corpora.build import document, event, mention
from eventx_spacy.files import write_json_lines
from eventx_spacy.text import TextView

TYPES = list(srsly.read_jsonl(Path(__file__).resolve().parent.parent / "labels/types.jsonl"))
CUES = {cue: row["type"] for row in reversed(TYPES) for cue in row["cues"]}

# FewFC calls a purchase 收购, or both 投资 and 股份股权转让. So its roles are first read as sides.
SIDES = {
    "收购": {"sub": "buyer", "obj": "target"},
    "投资": {"sub": "buyer", "obj": "target"},
    "股份股权转让": {"sub": "seller", "obj": "buyer", "target-company": "target"},
    "减持": {"sub": "seller", "obj": "target"},
    "质押": {"sub": "Subject", "obj": "Party", "collateral": "Object"},
    "担保": {"sub": "Subject", "obj": "Object"},
    "中标": {"sub": "Subject", "obj": "Party"},
    "签署合同": {"sub": "Subject", "obj": "Party"},
    "起诉": {"sub": "Subject", "obj": "Object"},
    "判决": {"institution": "Subject", "obj": "Object"},
}
MEASURES = {"date": "Time", "money": "Amount", "amount": "Amount"} | dict.fromkeys(
    ("number", "proportion", "share-org", "share-per"), "Quantity"
)
# The word decides which kind of deal it is, and that decides each side's role.
DEALS = {
    "收购": {"buyer": "Subject", "target": "Object", "seller": "Party"},
    "投资": {"buyer": "Subject", "target": "Object"},
    "增持": {"buyer": "Subject", "target": "Object"},
    "回购": {"buyer": "Subject"},
    "减持": {"seller": "Subject", "target": "Object"},
    "出售": {"seller": "Subject", "target": "Object", "buyer": "Party"},
    "股份股权转让": {"seller": "Subject", "target": "Object", "buyer": "Party"},
}
WORDS = CUES | {"购买": "收购", "买入": "增持", "卖出": "减持", "诉讼": "起诉", "判令": "判决"}
WORDS |= {"裁决": "判决", "签署合同": "签署合同"}
# The roles that FewFC has for each type. It says nothing of the others.
COVERED = {kind: [*roles.values(), "Time", "Amount", "Quantity"] for kind, roles in DEALS.items()}
COVERED |= {
    kind: [role for role in sides.values() if role != "Object" or kind != "质押"] + ["Time"]
    for kind, sides in SIDES.items()
    if kind not in DEALS
}
for kind in ("质押", "担保", "中标", "签署合同", "判决"):
    COVERED[kind].append("Amount")
# To FewFC these are events. In our schema a release is another type, and the rest are none.
DIFFERENT = re.compile(
    "解除?.{0,4}押|累计.{0,6}(质押|担保)|质押(状态|率|比例)|备查|担保(总额|余额)|《关于"
)
# Our spans hold their unit, and the time of day.
TAILS = {
    "Quantity": re.compile("股(?!份|权|票)|股(?=股)"),
    "Time": re.compile("晚间|间|晚|[上下]午|[早午]间"),
}
ROLES = {row["type"]: row["roles"] for row in TYPES}


def roles_of(kind: str, given: Json) -> Iterator[tuple[str, Json]]:
    """The arguments of a FewFC event, in the roles of our type `kind`."""
    for argument in given["arguments"]:
        side = SIDES[given["type"]].get(re.sub("-(org|per)$", "", argument["role"]))
        role = MEASURES.get(argument["role"]) or DEALS.get(kind, {}).get(side, side)
        if role in ROLES[kind] and len(argument["text"]) > 1:
            yield role, argument


def financial_events(data: Json) -> list[Json]:
    text, by_trigger = data["text"], defaultdict(list)
    for given in data["events"]:
        kind = WORDS.get(given["trigger"]["text"])
        if kind == given["type"] or (kind in DEALS and given["type"] in DEALS):
            by_trigger[kind, given["trigger"]["start"], given["trigger"]["end"]].append(given)
    events = []
    for (kind, *trigger), found in by_trigger.items():
        spans = set()
        for role, argument in (pair for given in found for pair in roles_of(kind, given)):
            tail = role in TAILS and TAILS[role].match(text, argument["end"])
            spans.add((role, argument["start"], tail.end() if tail else argument["end"]))
        arguments = ({"role": role, **mention(text, *span)} for role, *span in spans)
        events.append(event(kind, mention(text, *trigger), arguments))
    return events


def from_fewfc(data: Json) -> Json:
    events = financial_events(data)
    # FewFC marks one telling of a happening, so a type is covered only if no cue of it is left.
    rest = data["text"]
    for found in events:
        rest = rest.replace(found["trigger"]["text"], " ", 1)
    left = {kind for word, kind in WORDS.items() if word in rest}
    covers = {
        "events": [kind for kind in SIDES if kind not in left],
        "roles": {found["type"]: COVERED[found["type"]] for found in events},
    }
    return document(f"fewfc/{data['id']}", data["text"], events) | {"covers": covers}


def from_cec(data: Json) -> Json:
    """Its types are too broad to map, but a word that we know is a trigger, with time and place."""
    events = [
        event(
            CUES[given["trigger"]["text"]],
            given["trigger"],
            (
                argument
                for argument in given["arguments"]
                if argument["role"] in ("Time", "Location") and "filled_from" not in argument
            ),
        )
        for given in data["events"]
        if given["trigger"]["text"] in CUES and given["type"] in ("emergency", "stateChange")
    ]
    covers = {"events": [], "roles": {found["type"]: [] for found in events}}
    return document(f"cec/{data['id']}", data["text"], events) | {"covers": covers}


def main(corpus: Path) -> None:
    """CORPUS holds news/, fewfc/ and cec/. It gains mapped/, which is further training data."""
    ours = [
        data for split in ("train", "dev", "test") for data in read_corpus(corpus / "news" / split)
    ]
    ids = {data["id"].rpartition(":")[0] for data in ours}
    texts = {TextView(data["text"]).text for data in ours}
    fewfc = (
        from_fewfc(data)
        for data in read_corpus(corpus / "fewfc/train")
        if f"fewfc/{data['id']}" not in ids
        and TextView(data["text"]).text not in texts
        and not DIFFERENT.search(data["text"])
    )
    cec = map(from_cec, read_corpus(corpus / "cec/train"))
    for name, documents in (("fewfc", fewfc), ("cec", cec)):
        write_json_lines(corpus / f"mapped/{name}.jsonl", (d for d in documents if d["events"]))


if __name__ == "__main__":
    typer.run(main)
