"""Write the causal tagger's corpus: gold causal links, beside predicted temporal ones."""

from pathlib import Path

import spacy
import typer

from eventx_spacy.training.held_out import write_linked


def main(config: Path, trained: Path, train: Path, dev: Path, output: Path) -> None:
    """TRAINED is the output folder of the linker that CONFIG trained on all of TRAIN."""
    settings = spacy.util.load_config(config, {"paths.train": str(train), "paths.dev": str(dev)})
    write_linked(settings, spacy.load(trained / "model"), output)


if __name__ == "__main__":
    typer.run(main)
