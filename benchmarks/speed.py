"""Speed, peak memory and time to load, on two threads, beside a bare BERT-base pass. Linux only.

Each row is measured in a new process. It needs zh_core_web_sm.
"""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import spacy
import torch
import typer
from common import SYNTAX, corpus, in_new_process, memory
from spacy.tokens import Doc, DocBin
from transformers import AutoModel, AutoTokenizer

from eventx_spacy import to_dict
from eventx_spacy.text import TextView

BERT = "google-bert/bert-base-chinese"
LEAST_SECONDS = 3

Texts = list[str]
# Makes a workload ready, untimed, and gives the work to time.
Prepare = Callable[[Texts], Callable[[], object]]


class Row(NamedTuple):
    speeds: list[float]  # characters a second, for each workload
    megabytes: float
    load_seconds: float


def bert(batch_size: int = 8) -> Prepare:
    tokenizer, model = AutoTokenizer.from_pretrained(BERT), AutoModel.from_pretrained(BERT).eval()

    def prepare(texts: Texts) -> Callable[[], object]:
        sentences = sorted((v.read(w) for v in map(TextView, texts) for w in v.windows), key=len)
        # One at a time, BERT too is given each text whole.
        sentences = sentences if batch_size > 1 else [text[:510] for text in texts]
        batches = [
            tokenizer(sentences[i : i + batch_size], padding=True, return_tensors="pt")
            for i in range(0, len(sentences), batch_size)
        ]
        return torch.inference_mode()(lambda: [model(**batch)[0].shape for batch in batches])

    return prepare


def pipeline(model: str, exclude: list[str]) -> Prepare:
    """From text to the JSON format: by the whole pipeline, or else by `finance_events`."""
    nlp = spacy.load(model, exclude=exclude)
    if exclude:
        nlp.enable_pipe("finance_events")
    return lambda texts: lambda: [to_dict(doc) for doc in nlp.pipe(texts)]


def one_at_a_time(model: str) -> Prepare:
    nlp = spacy.load(model)
    return lambda texts: lambda: [to_dict(nlp(text)) for text in texts]


def component(model: str, exclude: list[str], given: dict[str, bytes]) -> Prepare:
    """From each text's Doc as the earlier components left it."""
    nlp = spacy.load(model, exclude=exclude)

    def prepare(texts: Texts) -> Callable[[], object]:
        stored = (DocBin(store_user_data=True).from_bytes(given[text]) for text in texts)
        docs = [next(one.get_docs(nlp.vocab)) for one in stored]
        return lambda: list(nlp.pipe(docs))

    return prepare


def measure(load: Callable[[], Prepare], workloads: list[Texts]) -> Row:
    torch.set_num_threads(2)
    start = time.perf_counter()
    prepare = load()
    load_seconds = time.perf_counter() - start
    speeds = []
    for texts in workloads:
        prepare(texts[:2])()
        characters, seconds = 0, 0.0
        while seconds < LEAST_SECONDS:
            work, start = prepare(texts), time.perf_counter()
            work()
            seconds += time.perf_counter() - start
            characters += sum(map(len, texts))
        speeds.append(characters / seconds)
    return Row(speeds, memory("VmHWM"), load_seconds)


def first(documents: list[dict], characters: int) -> Texts:
    texts: Texts = []
    for data in documents:
        if sum(map(len, texts)) < characters:
            texts.append(data["text"])
    return texts


def stored(doc: Doc) -> bytes:
    return DocBin(docs=[doc], store_user_data=True).to_bytes()


def main(
    corpora: Path, model: str = "zh_eventx", characters: int = 24_000, components: bool = True
) -> None:
    sets = [corpus(corpora, name, "dev") for name in ("news", "fewfc", "cec", "chfinann")]
    mix = [text for documents in sets for text in first(documents, characters // 4)]
    workloads = [first(sets[0], characters), mix]
    nlp = spacy.load(model)

    def others(*names: str) -> list[str]:
        return [name for name in nlp.pipe_names if name not in names]

    rows = {
        "BERT-base": bert,
        "The whole pipeline": partial(pipeline, model, []),
        "finance_events with syntax": partial(pipeline, model, others(*SYNTAX, "finance_events")),
        "finance_events alone": partial(pipeline, model, others("finance_events")),
        "zh_core_web_sm": partial(pipeline, "zh_core_web_sm", []),
    }
    docs = {text: nlp.make_doc(text) for texts in workloads for text in texts}
    for name in nlp.pipe_names if components else ():
        given = {text: stored(doc) for text, doc in docs.items()}
        rows[name] = partial(component, model, others(name), given)
        list(nlp.pipe(docs.values(), disable=others(name)))

    print("| | News passages | Equal mix | Peak MB | Seconds to load |")
    base = None
    for name, load in rows.items():
        row = in_new_process(measure, load, workloads)
        base = base or row.speeds
        speeds = (f"{s:,.0f}: {s / b:.1f}×" for s, b in zip(row.speeds, base, strict=True))
        cells = [name, *speeds, f"{row.megabytes:,.0f}", f"{row.load_seconds:.1f}"]
        print(f"| {' | '.join(cells)} |", flush=True)
    short = [first(sets[0], characters // 6)]
    theirs, ours = (
        in_new_process(measure, load, short).speeds[0]
        for load in (partial(bert, 1), partial(one_at_a_time, model))
    )
    print(f"One passage at a time: {ours:,.0f} against BERT's {theirs:,.0f}: {ours / theirs:.1f}×")


if __name__ == "__main__":
    typer.run(main)
