"""What the record decoder's seeded queries add over the paper's learned ones.

Run it in pipelines/zh_eventx, once the recipe has made its corpus and its encoder.
"""

from functools import partial
from pathlib import Path

import numpy as np
import spacy
import torch
import typer

from eventx_spacy.models.bridge import on_encoder
from eventx_spacy.models.records import Round
from eventx_spacy.models.records_by_mention import NAME, MentionNetwork
from eventx_spacy.training.loop import train_component

LEARNED = 14  # beside the two that the network has


class LearnedQueries(MentionNetwork):
    def __init__(self, schema, **settings) -> None:
        super().__init__(schema, **settings)
        self.learned = torch.nn.Parameter(torch.randn(LEARNED, settings["decoder_width"]))

    def seeds(self, document, keys):
        return np.arange(LEARNED)

    def prior(self, document, seeds, keys, places):
        return np.zeros((LEARNED, len(keys)))

    def round(self, document, part, seeds, surest):
        entities, sentences = np.arange(len(document.entities)), np.arange(len(document.sentences))
        nearness = torch.zeros(LEARNED, *document.entities.shape)
        return Round(self.learned, entities, nearness, sentences, None, None)


@spacy.registry.architectures("learned_queries")
def learned_queries(encoder, depth: int, dropout: float):
    settings = {"decoder_width": 128, "queries": 16, "empty_weight": 0.4}
    return on_encoder(
        NAME, encoder, partial(LearnedQueries, depth=depth, dropout=dropout, **settings)
    )


def main(output: Path, steps: int = 600) -> None:
    overrides = {
        "paths.train": "corpus/chfinann/train",
        "training.max_steps": steps,
        "training.eval_frequency": steps,
        "components.record_decoder.threshold": 0.4,
        "components.record_decoder.model.depth": 0,
    }
    for architecture in ("learned_queries", "eventx.RecordDecoder.v2"):
        print(architecture, flush=True)
        config = spacy.util.load_config("configs/record_decoder.cfg", overrides)
        config["components"]["record_decoder"]["model"]["@architectures"] = architecture
        train_component(config, output / architecture)


if __name__ == "__main__":
    typer.run(main)
