"""Causal-TimeBank in 10 folds by document: does the temporal graph help to find causes?

Gold events are given. It resumes, and `--graph` runs one of the three settings alone.
"""

from pathlib import Path

import spacy
import typer
from common import report, score

from eventx_spacy import corpora, from_dict, to_dict
from eventx_spacy.annotations.validate import Json
from eventx_spacy.corpora.source import Source
from eventx_spacy.files import write_json_lines
from eventx_spacy.training.held_out import cross_predict
from eventx_spacy.training.loop import train_component

CONFIGS = Path(__file__).parent.parent / "configs" / "english"
FOLDS = 10


def keep(data: Json, *, causal: bool) -> Json:
    return data | {"relations": [r for r in data["relations"] if (r["type"] == "CAUSES") == causal]}


def load_config(name: str, train: Path, **overrides: object):
    # The configs judge only their last step, so `dev` chooses nothing and can be any small file.
    write_json_lines(dev := train.with_name("dev.jsonl"), corpora.read_corpus(train)[:2])
    paths = {"paths.train": str(train), "paths.dev": str(dev)}
    return spacy.util.load_config(CONFIGS / f"{name}.cfg", paths | overrides)


def cross_validate(documents: list[Json], output: Path) -> list[Json]:
    found = {}
    for fold in range(FOLDS):
        train = output / f"fold{fold}" / "train.jsonl"
        write_json_lines(train, (d for i, d in enumerate(documents) if i % FOLDS != fold))
        config = load_config(
            "causal_tagger", train, **{"components.causal_tagger.learn_from_gold_links": True}
        )
        nlp = train_component(config, train.parent)
        for i in range(fold, len(documents), FOLDS):
            found[i] = to_dict(nlp(from_dict(nlp, keep(documents[i], causal=False))))
    return [found[i] for i in range(len(documents))]


def main(timeml: Path, output: Path, graph: list[str] = ("none", "predicted", "gold")) -> None:
    gold = [data for _, data in corpora.read("timeml", Source(timeml))]
    for setting in graph:
        documents = gold
        if setting == "none":
            documents = [keep(data, causal=True) for data in gold]
        elif setting == "predicted":
            write_json_lines(everything := output / "linker" / "all.jsonl", gold)
            config = load_config("temporal_linker", everything)
            documents = cross_predict(config, gold, everything.parent)
            report(
                "The linkers, on documents that they did not see",
                score(gold, documents),
                "temporal",
            )
        found = cross_validate(documents, output / setting)
        report(f"Temporal graph: {setting}", score(gold, found), "causal_pair", "cause", "effect")


if __name__ == "__main__":
    typer.run(main)
