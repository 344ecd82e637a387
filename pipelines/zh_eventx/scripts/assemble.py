"""Join the trained components as one pipeline, with the shared encoder frozen and in bytes."""

from itertools import islice
from pathlib import Path

import spacy
import srsly
import typer
from spacy.language import Language

from eventx_spacy import __version__
from eventx_spacy.defining import COMPONENTS as DEFINED
from eventx_spacy.encoders.shared import reader_of
from eventx_spacy.files import replacing
from eventx_spacy.layers.lstm import quantise
from eventx_spacy.shims import module_of
from eventx_spacy.training.assemble import add_copy, new_pipeline

LABELS = Path(__file__).resolve().parent.parent / "labels"
SHARED = {"@architectures": "eventx.SharedEncoder.v1", "source": "zh_eventx"}
# How many documents of each corpus show the LSTMs' usual inputs.
TYPICAL = {"news": 600, "fewfc": 300, "chfinann": 40}
# In pipeline order: the folder under TRAINING, and the file that describes its types.
COMPONENTS = {
    "tagger": ("shared_syntax", None),
    "parser": ("shared_syntax", None),
    "defined_triggers": ("defined_triggers", None),
    "defined_arguments": ("defined_arguments", None),
    "finance_events": ("finance_events", "finance_types"),
    "news_triggers": ("triggers", "types"),
    "news_arguments": ("final", "types"),
    "event_coreference": ("tellings", None),
    "argument_filler": ("tellings", "types"),
    "temporal_linker": ("links", None),
    "causal_tagger": ("links", None),
    "record_decoder": ("record_decoder_again", "record_types"),
}


def put_in_bytes(nlp: Language, corpus: Path) -> None:
    """The wide LSTMs. The narrow ones would gain little, and their inputs depend on the batch."""
    reader = reader_of(nlp.get_pipe("news_triggers").model)
    finance, records = (nlp.get_pipe(name).model for name in ("finance_events", "record_decoder"))
    layers = [*reader.network.characters.layers, module_of(finance).lstm, *module_of(records).own]
    texts = [
        data["text"]
        for name, count in TYPICAL.items()
        for data in islice(srsly.read_jsonl(corpus / name / "train" / f"{name}.jsonl"), count)
    ]
    quantise(layers, lambda: list(nlp.pipe(texts)))
    reader.hold(reader.network)


def main(training: Path, corpus: Path, output: Path) -> None:
    sources = {folder: spacy.load(training / folder / "model") for folder, _ in COMPONENTS.values()}
    nlp = new_pipeline(sources["links"])
    nlp.add_pipe("eventx_sentencizer", "sentencizer")
    for name, (folder, types) in COMPONENTS.items():
        source = sources[folder]
        old = name if name in source.pipe_names else source.pipe_names[0]
        settings = {"exclusive": True} if name == "finance_events" else {}
        if reader_of(source.get_pipe(old).model):
            settings["model"] = source.config.interpolate()["components"][old]["model"] | {
                "encoder": SHARED
            }
        add_copy(nlp, source, old, name, **settings)
        if types:
            nlp.get_pipe(name).describe(LABELS / f"{types}.jsonl")
    nlp.add_pipe("eventx_labelled_sums", "labelled_sums")
    nlp.add_pipe("eventx_values", "values")
    for name in DEFINED:
        nlp.get_pipe(name).set_types({})
        nlp.disable_pipe(name)
    # Weights that fit half precision exactly are saved at half the size.
    for name in COMPONENTS:
        for layer in (node for node in nlp.get_pipe(name).model.walk() if node.shims):
            module_of(layer).half().float()
    put_in_bytes(nlp, corpus)
    nlp.disable_pipe("finance_events")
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
