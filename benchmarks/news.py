"""The news corpus and CEC: events, status, fills and links. Needs `pip install opencc`."""

import copy
from itertools import pairwise
from pathlib import Path

import opencc
import spacy
import typer
from common import corpus, on_gold_events, report, rewritten, run, score

from eventx_spacy.annotations.validate import Json, mentions
from eventx_spacy.batching import by_size
from eventx_spacy.scoring import Scores, event_types
from eventx_spacy.training.edits import apply_edits

EVENTS = ("trigger_id", "trigger", "argument_any", "planned", "possible", "negated")
CAUSES = ("causal_pair", "cause", "effect")


def text_order(data: Json) -> Json:
    pairs = pairwise(range(len(data["events"])))
    return data | {"relations": [{"type": "BEFORE", "source": a, "target": b} for a, b in pairs]}


def wrapped(data: Json, width: int = 30) -> Json:
    data, text = copy.deepcopy(data), data["text"]
    for mention in mentions(data):
        mention["start"] += mention["start"] // width
        mention["end"] += (mention["end"] - 1) // width
    lines = (text[i : i + width] for i in range(0, len(text), width))
    return apply_edits(data | {"text": "\n".join(lines)}, [])


def as_lines(documents: list[Json]) -> Json:
    """One text, with a passage a line and no stop at its end."""
    text, events = "", []
    for data in documents:
        own = apply_edits(copy.deepcopy(data), [(0, 0, text)])
        text, events = own["text"].rstrip("。") + "\n", events + own["events"]
    return {"text": text, "events": events}


def main(corpora: Path, split: str = "test", model: str = "zh_eventx") -> None:
    nlp, gold = spacy.load(model), corpus(corpora, "news", split)
    raw = score(gold, run(nlp, gold))
    report("From raw text", raw, *EVENTS, "argument_far", *CAUSES, "temporal", "same_pair")
    print(f"Precision of argument_far: {100 * raw.totals['argument_far'].p:.1f}")
    report("Gold events", score(gold, on_gold_events(nlp, gold)), *CAUSES, "temporal", "same_pair")
    report("Text order as time order", score(gold, map(text_order, gold)), "temporal")

    both = corpus(corpora, "news", "dev") + corpus(corpora, "news", "test")
    drawn = [data for data in both if data["meta"]["drawn"] in ("lead", "any")]
    pairs = zip(drawn, run(nlp, drawn), strict=True)
    precision = Scores(pairs, event_types(both)).totals["trigger"].p
    print(f"Precision on the {len(drawn)} random passages of dev and test: {100 * precision:.1f}")

    short = [data for data in gold if len(data["text"]) <= 60]
    variants = {
        "Traditional": (gold, rewritten(gold, opencc.OpenCC("s2t").convert)),
        "Wrapped every 30 characters": (gold, list(map(wrapped, gold))),
        "Short passages as lines": (short, list(map(as_lines, by_size(short, lambda _: 10, 200)))),
    }
    for title, sides in variants.items():
        before, after = (score(side, run(nlp, side)).totals["argument_any"].f for side in sides)
        print(f"{title}: {after / before:.1%} of argument_any kept")

    cec = corpus(corpora, "cec", split)
    report("CEC, gold events", score(cec, on_gold_events(nlp, cec)), *CAUSES, "filled_Subject")


if __name__ == "__main__":
    typer.run(main)
