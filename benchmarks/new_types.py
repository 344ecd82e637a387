"""What starting from a trained pipeline gains, and what the graph adds.

A base is trained on FewFC less every sentence with two of its types, with and without the GAT.
Those types are then learned from 50 and from 200 sentences, from that base and from nothing.
"""

import random
from pathlib import Path

import spacy
import typer
from common import SYNTAX, corpus, report, run, score

from eventx_spacy.annotations.validate import Json
from eventx_spacy.files import write_json_lines
from eventx_spacy.training.assemble import add_copy, new_pipeline
from eventx_spacy.training.loop import train_component
from eventx_spacy.training.recipe import Recipe

CONFIGS = Path(__file__).parent.parent / "configs" / "compact"
HELD_OUT = {"中标", "担保"}
MEASURES = ("trigger", "argument")


def divided(documents: list[Json]) -> tuple[list[Json], list[Json]]:
    """The sentences without the held-out types; and those with them, labelled with those only."""
    new = [
        data | {"events": [e for e in data["events"] if e["type"] in HELD_OUT]}
        for data in documents
    ]
    old = [data for data, part in zip(documents, new, strict=True) if not part["events"]]
    return old, [data for data in new if data["events"]]


def main(corpora: Path, output: Path, syntax: str = "zh_eventx", steps: int = 1000) -> None:
    train, dev, test = (
        divided(corpus(corpora, "fewfc", split)) for split in ("train", "dev", "test")
    )
    write_json_lines(output / "old/train.jsonl", train[0])
    write_json_lines(output / "old/dev.jsonl", dev[0])
    parser = spacy.load(syntax)
    for layers in (0, 1):
        overrides = {
            f"paths.{split}": str(output / f"old/{split}.jsonl") for split in ("train", "dev")
        }
        overrides |= {
            "paths.syntax": syntax,
            "training.max_steps": steps,
            "training.eval_frequency": steps,
        }
        overrides["components.events.model.gat_layers"] = layers
        config = spacy.util.load_config(CONFIGS / "table_tagger.cfg", overrides)
        trained, base = train_component(config, output / f"gat{layers}"), new_pipeline(parser)
        for name in (name for name in SYNTAX if name in parser.pipe_names):
            base.add_pipe(name, source=parser)
        add_copy(base, trained, "events", "finance_events")
        report(f"Base with {layers} GAT layers, dev", score(dev[0], run(base, dev[0])), *MEASURES)
    base.to_disk(output / "base")
    report("Base, old types, test", score(test[0], run(base, test[0])), *MEASURES)

    random.Random(0).shuffle(train[1])
    for size in (50, 200):
        paths = output / f"new{size}/train.jsonl", output / f"new{size}/dev.jsonl"
        write_json_lines(paths[0], train[1][:size])
        write_json_lines(paths[1], dev[1][: size // 5])
        for title, start in {"cold": None, "from the base": base}.items():
            name = str(output / "base") if start else None
            folder = output / f"new{size}" / title
            nlp = Recipe(*paths, folder, CONFIGS, base_name=name, base=start).run()
            report(
                f"{size} sentences, {title}, new types",
                score(test[1], run(nlp, test[1])),
                *MEASURES,
            )
            on_old = score(test[0], run(nlp, test[0]))
            report(
                f"  old types ({on_old.foreign.total()} new-type events there)", on_old, *MEASURES
            )


if __name__ == "__main__":
    typer.run(main)
