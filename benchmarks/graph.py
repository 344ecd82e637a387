"""What the GAT adds: short runs on FewFC, less the sentences of two types, with and without it."""

from pathlib import Path

import spacy
import typer
from common import corpus

from eventx_spacy.files import write_json_lines
from eventx_spacy.training.loop import train_component

CONFIG = Path(__file__).parent.parent / "configs/compact/table_tagger.cfg"
LEFT_OUT = {"中标", "担保"}


def main(corpora: Path, output: Path, syntax: str = "zh_eventx", steps: int = 1000) -> None:
    overrides = {
        "paths.syntax": syntax,
        "training.max_steps": steps,
        "training.eval_frequency": steps,
    }
    for split in ("train", "dev"):
        documents = corpus(corpora, "fewfc", split)
        kept = (d for d in documents if LEFT_OUT.isdisjoint(e["type"] for e in d["events"]))
        write_json_lines(path := output / f"{split}.jsonl", kept)
        overrides[f"paths.{split}"] = str(path)
    for layers in (0, 1):
        print(f"{layers} GAT layers", flush=True)
        own = overrides | {"components.events.model.gat_layers": layers}
        train_component(spacy.util.load_config(CONFIG, own), output / f"gat{layers}")


if __name__ == "__main__":
    typer.run(main)
