"""Write what the components that work on events learn from: gold events, and events as found."""

import random
import re
from collections.abc import Iterator
from copy import deepcopy
from pathlib import Path

import spacy
import typer

from eventx_spacy import to_dict
from eventx_spacy.annotations import CAUSES
from eventx_spacy.annotations.validate import Json, mentions
from eventx_spacy.corpora import read_corpus
from eventx_spacy.files import write_json_lines
from eventx_spacy.pipeline.defined import ROLES

# A finder errs less on the text that it learned from. Low thresholds bring back its false events.
EAGER = {
    "components.news_triggers.threshold": 0.15,
    "components.news_arguments.argument_threshold": 0.5,
}
MISSED = 0.08
CEC_COPIES = 16  # it is small, and the only corpus that people labelled


def place(mention: Json) -> tuple[int, int]:
    return mention["start"], mention["end"]


def as_found(gold: Json, found: Json) -> Json:
    """The found events, with the gold links among them, and a fill for each argument they lack."""
    events = [event for event in found["events"] if random.random() > MISSED]
    index: dict[int, int] = {}
    for i, wanted in enumerate(gold["events"]):
        same = (j for j, e in enumerate(events) if place(e["trigger"]) == place(wanted["trigger"]))
        if (j := next((j for j in same if j not in index.values()), None)) is not None:
            index[i] = j
    for event in events:
        event["arguments"] = [a | {"filled_from": None} for a in event["arguments"]]
    offered = [(j, argument) for j, event in enumerate(events) for argument in event["arguments"]]
    for i, j in index.items():
        taken = {argument["role"] for argument in events[j]["arguments"]}
        for wanted in gold["events"][i]["arguments"]:
            lent = ((k, a) for k, a in offered if k != j and a["text"] == wanted["text"])
            if wanted["role"] not in taken and (offer := next(lent, None)):
                fill = offer[1] | {"role": wanted["role"], "label": None, "filled_from": offer[0]}
                events[j]["arguments"].append(fill)
    links = [
        link | {"source": index[link["source"]], "target": index[link["target"]]}
        for link in gold["relations"]
        if {link["source"], link["target"]} <= index.keys()
    ]
    return gold | {"events": events, "relations": links}


def joined(one: Json, other: Json) -> Json:
    """Two unrelated passages as one text, so that nearness alone is not learned as a link."""
    other, lead = deepcopy(other), one["text"] + random.choice(["\n", "\n", ""])
    for mention in mentions(other):
        mention["start"] += len(lead)
        mention["end"] += len(lead)
        if mention.get("filled_from") is not None:
            mention["filled_from"] += len(one["events"])
    moved = [
        r | {end: r[end] + len(one["events"]) for end in ("source", "target")}
        for r in other["relations"]
    ]
    links = [link for link in one["relations"] + moved if link["type"] in (CAUSES, "SAME")]
    covers = one["covers"] | {"relations": [CAUSES, "SAME"]}
    events = one["events"] + other["events"]
    return {"covers": covers, "text": lead + other["text"], "events": events, "relations": links}


def prepared(documents: list[Json]) -> Iterator[Json]:
    """The source has spaces where its paragraphs ended."""
    for data in documents:
        text = re.sub(r"(?<=[。！？”]) ", "\n", data["text"])
        for mention in mentions(data):
            mention.pop("text")
            mention["text"] = text[slice(*place(mention))]
        yield data | {"text": text, "covers": data["covers"] | {"fills": ROLES}}


def causal_only(data: Json) -> Json:
    """CEC marks few of its temporal links, and some the wrong way round."""
    links = [link for link in data["relations"] if link["type"] == CAUSES]
    return data | {"covers": {"relations": [CAUSES]}, "relations": links}


def main(corpus: Path, finder: Path, found_share: float = 0.5, joined_pairs: int = 2500) -> None:
    """CORPUS gains links/. FINDER is a pipeline with news_triggers and news_arguments."""
    random.seed(0)
    output, news = corpus / "links", list(prepared(read_corpus(corpus / "news/train")))
    short = [data for data in news if data["events"] and len(data["text"]) < 90]
    news = [data for data in news if len(data["events"]) > 1]
    nlp = spacy.load(finder, enable=["news_triggers", "news_arguments"], config=EAGER)
    chosen = [i for i in range(len(news)) if random.random() < found_share]
    for i, doc in zip(chosen, nlp.pipe([news[i]["text"] for i in chosen]), strict=True):
        news[i] = as_found(news[i], to_dict(doc))
    # Half of the pairs are of one type, which is where a false retelling is likeliest.
    short.sort(key=lambda data: (data["events"][0]["type"], random.random()))
    firsts = (random.randrange(len(short) - 1) for _ in range(joined_pairs))
    pairs = [joined(short[i], random.choice([short[i + 1], random.choice(short)])) for i in firsts]
    write_json_lines(output / "news.jsonl", news + pairs)
    for split, copies in (("train", CEC_COPIES), ("dev", 1)):
        cec = map(causal_only, read_corpus(corpus / "cec" / split) * copies)
        write_json_lines(output / f"cec.{split}.jsonl", cec)


if __name__ == "__main__":
    typer.run(main)
