"""CEC: events, fills and links, from raw text and from gold events."""

from collections import Counter
from itertools import pairwise
from pathlib import Path

import spacy
import typer
from common import corpus, report, run, score

from eventx_spacy import from_dict, to_dict
from eventx_spacy.annotations.validate import Json
from eventx_spacy.models.causal import CAUSAL_TAGS
from eventx_spacy.training.corpus import give

LINKS = ("causal_pair", "cause", "effect", "temporal")


def without_causal_pairs(gold: Json, found: Json) -> Json:
    """CEC never marks a causal pair's time order, so a link there is neither right nor wrong."""
    causal = {
        frozenset((r["source"], r["target"])) for r in gold["relations"] if r["type"] == "CAUSES"
    }
    links = [r for r in found["relations"] if frozenset((r["source"], r["target"])) not in causal]
    return found | {"relations": links}


def text_order(data: Json) -> Json:
    pairs = pairwise(range(len(data["events"])))
    return data | {"relations": [{"type": "BEFORE", "source": a, "target": b} for a, b in pairs]}


def causal_tags(doc: spacy.tokens.Doc) -> dict[str, str]:
    return {event.key: event.trigger.span[0]._.causal_tag for event in doc._.events}


def report_tags(title: str, gold: list[dict[str, str]], found: list[dict[str, str]]) -> None:
    pairs = Counter(
        (tag, guess.get(key, "O"))
        for want, guess in zip(gold, found, strict=True)
        for key, tag in want.items()
    )
    f1 = {t: 200 * pairs[t, t] / sum(n * pair.count(t) for pair, n in pairs.items()) for t in "CE"}
    print(f"{title}: C {f1['C']:.1f}, E {f1['E']:.1f}")


def main(corpora: Path, split: str = "test", model: str = "zh_eventx") -> None:
    nlp, gold = spacy.load(model), corpus(corpora, "cec", split)
    raw = score(gold, run(nlp, gold))
    report("From raw text", raw, "trigger_id", "trigger", "argument", "filled_Subject", *LINKS)

    references = [from_dict(nlp, data) for data in gold]
    starts = (give(doc, nlp.make_doc(doc.text), "arguments") for doc in references)
    docs = list(nlp.pipe(starts, disable=["finance_events", "news_triggers", "news_arguments"]))
    found = list(map(to_dict, docs))
    report(
        "Gold events, no fills, no links",
        score(gold, found),
        "filled_Subject",
        "filled_Object",
        *LINKS,
    )

    for title, linked in {"Linker": found, "Text order": list(map(text_order, gold))}.items():
        for how, kept in {
            "all pairs": linked,
            "not causal pairs": map(without_causal_pairs, gold, linked),
        }.items():
            scores = score(gold, kept)
            by_type = {kind: round(100 * c.f, 1) for kind, c in scores.by_label["temporal"].items()}
            report(f"{title}, {how} {by_type}", scores, "temporal")

    from_head = [
        {
            p.events[i].key: CAUSAL_TAGS[scores.tags[i].argmax()]
            for p, scores in results
            for i in p.owned
        }
        for results in nlp.get_pipe("causal_tagger").predict(docs)
    ]
    wanted = list(map(causal_tags, references))
    report_tags("The C/E/O head alone", wanted, from_head)
    report_tags("Tags that follow the links", wanted, list(map(causal_tags, docs)))


if __name__ == "__main__":
    typer.run(main)
