"""FewFC: accuracy, and what is kept of it on awkward text and in other pipelines.

Needs `pip install opencc`, and zh_core_web_sm.
"""

import copy
import random
import re
import runpy
from collections.abc import Callable
from pathlib import Path
from statistics import harmonic_mean, mean

import opencc
import spacy
import typer
from common import SYNTAX, corpus, report, rewritten, run, score

from eventx_spacy.annotations.validate import Json, validate
from eventx_spacy.training.edits import apply_edits

FINANCE = [*SYNTAX, "finance_events"]
MAPPING = runpy.run_path(
    str(Path(__file__).parent.parent / "pipelines/zh_eventx/scripts/map_labels.py")
)
SIDES, DEALS, MEASURES, COVERED = map(MAPPING.get, ("SIDES", "DEALS", "MEASURES", "COVERED"))


def prefixed(gold: list[Json], prefix: Callable[[], str]) -> list[Json]:
    return [apply_edits(copy.deepcopy(data), [(0, 0, prefix())]) for data in gold]


def full_width(text: str) -> str:
    return "".join(chr(ord(c) + 0xFEE0) if "!" <= c <= "~" and not c.isalpha() else c for c in text)


def in_our_roles(data: Json) -> set[tuple[str, str, int, int]]:
    """Arguments in the roles that FewFC has. A purchase is one 收购, whatever it was called."""
    found, sales = set(), [e["trigger"] for e in data["events"] if e["type"] == "减持"]
    for event in data["events"]:
        # FewFC labels some reduced holdings as transfers too.
        if event["type"] != "减持" and event["trigger"] in sales:
            continue
        kind, ours = event["type"], event.get("by") == "news_triggers"
        for argument in event["arguments"]:
            role = argument["role"]
            if ours and role in COVERED.get(kind, ()):
                role = {own: side for side, own in DEALS.get(kind, {}).items()}.get(role, role)
            elif not ours and kind in SIDES:
                role = MEASURES.get(role) or SIDES[kind].get(re.sub("-(org|per)$", "", role))
                role = role if role in {*COVERED[kind], *DEALS.get(kind, ())} else None
            else:
                continue
            merged = "收购" if kind in DEALS and kind != "减持" else kind
            if role:
                found.add((merged, role, argument["start"], argument["end"]))
    return found


def contained_f1(gold: list[Json], found: list[Json]) -> float:
    """A span matches one that it holds, or that holds it."""
    sides = [list(map(in_our_roles, documents)) for documents in (gold, found)]
    precision, recall = (
        mean(
            any(a[:2] == b[:2] and (a[2] - b[2]) * (a[3] - b[3]) <= 0 for b in other)
            for own, other in zip(*pair, strict=True)
            for a in own
        )
        for pair in (sides[::-1], sides)
    )
    return 100 * harmonic_mean([precision, recall])


def main(corpora: Path, split: str = "test", model: str = "zh_eventx") -> None:
    random.seed(0)
    nlp, gold = spacy.load(model), corpus(corpora, "fewfc", split)
    default = run(nlp, gold)
    nlp.enable_pipe("finance_events")
    report(
        "With finance_events enabled", score(gold, whole := run(nlp, gold)), "trigger", "argument"
    )
    for title, found in {"The default pipeline": default, "finance_events": whole}.items():
        print(f"{title}, in our roles: argument {contained_f1(gold, found):.1f}")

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
