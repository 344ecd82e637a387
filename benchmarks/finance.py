"""FewFC: accuracy, and what is kept of it on awkward text and in other pipelines.

Needs `pip install opencc`, and zh_core_web_sm.
"""

import copy
import random
from collections.abc import Callable
from pathlib import Path

import opencc
import spacy
import typer
from common import SYNTAX, corpus, report, run, score

from eventx_spacy.annotations.validate import Json, validate
from eventx_spacy.training.edits import apply_edits

FINANCE = [*SYNTAX, "finance_events"]


def rewritten(gold: list[Json], change: Callable[[str], str]) -> list[Json]:
    """`change` must keep the length, so that offsets hold."""
    return [apply_edits(copy.deepcopy(d) | {"text": change(d["text"])}, []) for d in gold]


def prefixed(gold: list[Json], prefix: Callable[[], str]) -> list[Json]:
    return [apply_edits(copy.deepcopy(data), [(0, 0, prefix())]) for data in gold]


def full_width(text: str) -> str:
    return "".join(chr(ord(c) + 0xFEE0) if "!" <= c <= "~" and not c.isalpha() else c for c in text)


def main(corpora: Path, split: str = "test", model: str = "zh_eventx") -> None:
    random.seed(0)
    nlp, gold = spacy.load(model), corpus(corpora, "fewfc", split)
    whole = run(nlp, gold)
    report("The whole pipeline", scores := score(gold, whole), "trigger", "argument")
    print(f"News events a sentence: {scores.foreign.total() / len(gold):.2f}, {scores.foreign}")

    news = corpus(corpora, "cec", split)
    quiet = sum(not data["events"] for data in run(nlp, news, FINANCE))
    print(f"CEC documents with no financial event: {quiet} of {len(news)}")

    other = "".join(data["text"] for data in news)
    traditional = opencc.OpenCC("s2t")

    def other_text() -> str:
        start = random.randrange(len(other) - 600)
        return other[start : start + 599]

    variants = {
        "Traditional": rewritten(gold, traditional.convert),
        "Full-width": rewritten(gold, full_width),
        "After emoji and odd spaces": prefixed(gold, lambda: "🔥👨‍👩‍👧 \u3000\t\u00a0  "),
        "After 600 other characters": prefixed(gold, lambda: other_text() + "。"),
        "After 600, with no stop between": prefixed(gold, other_text),
    }
    for title, changed in variants.items():
        found = run(nlp, changed, FINANCE)
        for data in found:
            validate(data)
        report(title, score(changed, found), "trigger", "argument")

    for title, host in {
        "blank": spacy.blank("zh"),
        "zh_core_web_sm": spacy.load("zh_core_web_sm"),
    }.items():
        host.add_pipe("finance_events", source=nlp)
        report(f"Sourced into {title}", score(gold, run(host, gold)), "trigger", "argument")


if __name__ == "__main__":
    typer.run(main)
