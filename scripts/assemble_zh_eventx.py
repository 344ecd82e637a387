"""Join the trained components as the ready pipeline."""

from pathlib import Path

import spacy
import typer

from eventx_spacy import __version__
from eventx_spacy.files import replacing
from eventx_spacy.models.bridge import module_of
from eventx_spacy.training.assemble import add_copy, event_pipes, new_pipeline

# The link components learned from emergency news. On financial text, most of their links are wrong.
FINANCIAL = (
    "股份(?!有限|公司)|股[权东票价市本]|[万亿持控入参a]股|证券|上市|[深上港]交所|证监|董事会|公告"
    "|质押|抵押|担保|转让|[收并回认]购|[增减]持|[投融增注出]资|基金|债[券务权]|贷款|借款|市值"
    "|净利|营收|业绩|财报|[中招投]标|合同|协议|签[署约订]|起诉|诉讼|法院|判[决处]|仲裁"
)

# In pipeline order, with the settings that were tuned on the dev splits.
COMPONENTS = {
    "finance_events": {"threshold": 0.35, "argument_threshold": 0.4},
    "news_triggers": {"threshold": 0.2571, "calibration": [0.72, -0.27]},
    "news_arguments": {},
    "argument_filler": {},
    "temporal_linker": {"avoid": FINANCIAL},
    "causal_tagger": {"threshold": 0.25, "avoid": FINANCIAL},
    "record_decoder": {"threshold": 0.7, "argument_threshold": 0.5},
}


def main(trained: Path, output: Path) -> None:
    syntax = spacy.load(trained / "syntax/model-last")
    nlp = new_pipeline(syntax)
    nlp.add_pipe("eventx_sentencizer", "sentencizer")
    for name in ("tagger", "parser"):
        nlp.add_pipe(name, source=syntax)
    for name, settings in COMPONENTS.items():
        source = spacy.load(trained / name / "model")
        add_copy(nlp, source, source.pipe_names[0], name, **settings)
    # Weights that fit half precision exactly are saved at half the size.
    for _, _, pipe in event_pipes(nlp):
        for layer in (node for node in pipe.model.walk() if node.shims):
            module_of(layer).half().float()
    nlp.meta |= {
        "name": "eventx",
        "version": __version__,
        "description": "Events, their links and document-level records in Chinese text.",
        "license": "See the model card",
    }
    with replacing(output) as temporary:
        nlp.to_disk(temporary)


if __name__ == "__main__":
    typer.run(main)
