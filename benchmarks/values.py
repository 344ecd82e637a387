"""Days and numbers against gold values, and the time that values take.

python benchmarks/values.py values.test.jsonl [--model zh_eventx]
"""

import argparse
import time
from collections import Counter
from pathlib import Path

import spacy

from eventx_spacy import corpora, from_dict, to_dict
from eventx_spacy.corpora.source import Json
from eventx_spacy.pipeline.values import FACTORY, set_values


def arguments(data: Json) -> dict[tuple[int, int], Json]:
    found = [argument for event in data["events"] for argument in event["arguments"]]
    # Where several arguments share their words, one with a value stands for them.
    return {(a["start"], a["end"]): a for a in sorted(found, key=lambda a: "value" in a)}


def item(argument: Json) -> tuple | None:
    value = argument.get("value") or {}
    if value.get("first"):
        return "date", value["first"], value["last"]
    if value.get("number") is None:
        return None
    unit = value.get("unit") or ""
    return "number", round(value["number"], 2), unit if unit.isupper() else None


def main(gold: Path, model: str) -> None:
    nlp, documents = spacy.load(model), corpora.read_corpus(gold)
    own = [name for name in nlp.pipe_names if nlp.get_pipe_meta(name).factory == FACTORY]
    started = time.process_time()
    raw = (from_dict(nlp, {"text": d["text"], "date": d.get("date")}) for d in documents)
    docs = list(nlp.pipe(raw, disable=own))
    extracted = time.process_time()
    docs = list(map(set_values, docs))
    seconds = time.process_time() - extracted
    counts: Counter[tuple[str, str]] = Counter()
    for data, doc in zip(documents, docs, strict=True):
        found = arguments(to_dict(doc))
        for place, argument in arguments(data).items():
            if "value" in argument and place in found:
                want, got = item(argument), item(found[place])
                sides = {"gold": want, "found": got, "right": want == got and got}
                counts.update((value[0], side) for side, value in sides.items() if value)
    for sort in ("date", "number"):
        right, got, want = (counts[sort, side] for side in ("right", "found", "gold"))
        p, r, f = right / max(got, 1), right / max(want, 1), 2 * right / max(got + want, 1)
        print(f"{sort}: P {p:.1%}, R {r:.1%}, F1 {f:.1%}, of {want}")
    rate = sum(len(d["text"]) for d in documents) / seconds
    print(f"{rate:,.0f} characters a second: {seconds / (extracted - started):.1%} of extraction")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gold", type=Path)
    parser.add_argument("--model", default="zh_eventx")
    main(**vars(parser.parse_args()))
