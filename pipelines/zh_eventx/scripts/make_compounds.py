"""Write sentences in which a cue is only part of a noun, as in 培训机构: by rule, no event."""

import random
import re
from collections import defaultdict
from pathlib import Path

import srsly
import typer

from eventx_spacy.files import write_json_lines
from eventx_spacy.models.lexicon import NOUN_ENDS

LABELS = Path(__file__).resolve().parent.parent / "labels"


def main(corpus: Path, each: int = 14) -> None:
    """CORPUS gains compounds.jsonl, with up to EACH sentences for a type of news/open/train; and
    ready_sample.jsonl, the judge's share of the passages with ready types.
    """
    random.seed(0)
    trained = {d["covers"]["events"][0] for d in srsly.read_jsonl(corpus / "news/open/train.jsonl")}
    entries = srsly.read_jsonl(LABELS / "open_types.jsonl")
    cues = {t["type"]: {t["type"], *t["cues"]} for t in entries if t["type"] in trained}
    type_of = {cue: kind for kind in sorted(cues) for cue in cues[kind]}
    found: dict[str, dict[str, str]] = defaultdict(dict)
    for article in srsly.read_jsonl(corpus / "news/articles.jsonl"):
        for sentence in re.findall("(?<=[。！？])[^。！？\n]{8,70}[。！？]", article["text"]):
            for noun in NOUN_ENDS.finditer(sentence):
                kind = type_of.get(cue := sentence[max(noun.start() - 2, 0) : noun.start()])
                if kind and sum(map(sentence.count, cues[kind])) == 1:
                    found[kind][cue + noun[0] + str(random.randrange(3))] = sentence
    documents = (
        {"text": text, "events": [], "covers": {"events": [kind]}}
        for kind, own in found.items()
        for text in random.sample(list(own.values()), min(each, len(own)))
    )
    write_json_lines(corpus / "compounds.jsonl", documents)
    news = list(srsly.read_jsonl(corpus / "news/train/news.jsonl"))
    write_json_lines(corpus / "ready_sample.jsonl", news[::4])


if __name__ == "__main__":
    typer.run(main)
