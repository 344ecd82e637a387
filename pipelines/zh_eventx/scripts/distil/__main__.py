"""Pretrain the shared encoder and the networks on it, by imitating a fine-tuned BERT. Needs a GPU.

The student matches the teacher's probability for every tag, cell and pair. Those are too many to
store as labels, so both run side by side here, and not in the training loop.
"""

import gc
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import spacy
import srsly
import torch
import typer
from batches import Batch, batches
from spacy.language import Language
from teacher import Teacher, networks_of, trigger_logits
from torch import Tensor, nn

from eventx_spacy.corpora import read_corpus
from eventx_spacy.encoders.compact import hide_characters
from eventx_spacy.encoders.shared import reader_of
from eventx_spacy.layers.ragged import Layout
from eventx_spacy.models.causal import CausalNetwork
from eventx_spacy.models.status import flat_triggers
from eventx_spacy.models.stepping import hidden_matrices
from eventx_spacy.models.table import TableNetwork, rows_of
from eventx_spacy.models.triggers import TriggerNetwork

WEIGHTS = {"news_triggers": 1, "news_arguments": 0.4, "temporal_linker": 0.25, "causal_tagger": 0.5}
STATES_WEIGHT = 0.03
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


def optimizers(module: nn.Module, rate: float, own_rates: dict[str, float]) -> list:
    """Muon for hidden matrices, and Adam for the rest and for those under a name of `own_rates`."""
    groups: dict[str, list[Tensor]] = {}
    hidden = hidden_matrices(module)
    for name, weights in module.named_parameters():
        kind = "muon" if name in hidden else "adam"
        groups.setdefault(next((k for k in own_rates if k in name), kind), []).append(weights)
    muon = torch.optim.Muon(groups.pop("muon"), rate, 0.02, adjust_lr_fn="match_rms_adamw")
    rest = [{"params": found, "lr": own_rates.get(kind, rate)} for kind, found in groups.items()]
    return [muon, torch.optim.AdamW(rest, betas=(0.9, 0.98), weight_decay=0, fused=True)]


def learn(steppers: list, losses: Callable, stream: Iterator[Batch], minutes: float) -> None:
    """The rate rises and then falls to nothing over the time given."""
    groups = [(group, group["lr"]) for stepper in steppers for group in stepper.param_groups]
    weights = [tensor for group, _ in groups for tensor in group["params"]]
    began, read = time.monotonic(), 0
    for step, batch in enumerate(stream, 1):
        if (done := (time.monotonic() - began) / 60 / minutes) >= 1:
            break
        parts, read = losses(batch), read + sum(map(len, batch.flat_texts))
        (sum(parts.values()) / 1000).backward()
        nn.utils.clip_grad_norm_(weights, 1.0)
        for group, rate in groups:
            group["lr"] = rate * min(done / 0.05, (1 - done) / 0.8, 1)
        for stepper in steppers:
            stepper.step()
            stepper.zero_grad()
        if step % 100 == 10:
            shown = {name: round(part.item()) for name, part in parts.items()}
            print(f"{done:.0%}: step {step}, {read:,} characters", shown, flush=True)


def choices(network: nn.Module, vectors: Tensor, layout: Layout, items: list) -> list[Tensor]:
    """The logits of all that a network decides, with the classes last."""
    if isinstance(network, TriggerNetwork):
        spans = flat_triggers([item.triggers for item in items], layout.starts)[:, :2]
        judged = [network.status(vectors, layout, spans)] if len(spans) else []
        return [trigger_logits(network, vectors), *judged]
    if isinstance(network, TableNetwork):
        cells = network.cells(network.marked(network.read(vectors, layout, items)), rows_of(items))
        either = cells.logits[cells.allowed], cells.several
        return [nn.functional.pad(logits[..., None], (1, 0)) for logits in either]
    if isinstance(network, CausalNetwork):
        return list(network.logits(vectors, layout, items))
    return [network.logits(vectors, items)]


def train_teacher(teacher: Teacher, stream: Iterator[Batch], minutes: float) -> None:
    def losses(batch: Batch) -> dict[str, Tensor]:
        vectors = teacher(batch)[1]
        return {
            name: teacher.networks[name].loss(*batch.arguments(name, vectors))
            * (WEIGHTS[name] * len(items))
            for name, items in batch.items.items()
        }

    learn(optimizers(teacher.train(), 2e-3, {"bert.": 1e-4}), losses, stream, minutes)
    teacher.eval()


def labelled(teacher: Teacher, documents: list[dict], stream: Iterator[Batch]) -> list[dict]:
    return [
        {"text": documents[number]["text"], "events": events, "relations": []}
        for batch in stream
        for number, events in zip(batch.numbers, teacher.events(batch), strict=True)
    ]


def trigger_f1(gold: list[dict], found: list[dict]) -> float:
    wanted, given = (
        {
            (data["text"], event["type"], event["trigger"]["start"], event["trigger"]["end"])
            for data in documents
            for event in data["events"]
            if event["type"] != "其他" and (event.get("score") or 1) > 0.4
        }
        for documents in (gold, found)
    )
    return 200 * len(wanted & given) / (len(wanted) + len(given))


def train_student(nlp: Language, teacher: Teacher, stream: Iterator[Batch], minutes: float) -> None:
    reader, networks = reader_of(nlp.pipeline[0][1].model), networks_of(nlp)
    encoder, words = reader.network, reader.network.words
    # There is text enough here for the word vectors to learn too.
    words.table = nn.Parameter(words.table.float())
    widen = nn.Linear(encoder.width, teacher.bert.config.hidden_size)
    student = nn.ModuleList([encoder, networks, widen]).to(DEVICE).train()

    def losses(batch: Batch) -> dict[str, Tensor]:
        with torch.no_grad():
            states, known = teacher(batch)
        vectors = encoder(hide_characters(batch.flat_texts, 0.01))
        parts = {"states": STATES_WEIGHT * (widen(vectors) - states).square().mean(1).sum()}
        for name in batch.items:
            with torch.no_grad():
                wanted = choices(teacher.networks[name], *batch.arguments(name, known))
            given = choices(networks[name], *batch.arguments(name, vectors))
            parts[name] = WEIGHTS[name] * sum(
                nn.functional.kl_div(
                    own.log_softmax(-1), other.log_softmax(-1), reduction="sum", log_target=True
                )
                for own, other in zip(given, wanted, strict=True)
            )
        return parts

    learn(optimizers(student, 6e-3, {"words.table": 0.25}), losses, stream, minutes)
    student.cpu()
    table = words.table.detach().round().clamp(-127, 127).to(torch.int8)
    del words.table
    words.register_buffer("table", table)
    nn.init.zeros_(networks["news_triggers"].crf.transitions)
    # Weights that fit half precision exactly are saved at half the size.
    reader.hold(encoder.half().float())


def main(
    start: Path,
    syntax: Path,
    corpus: Path,
    output: Path,
    bert: str = "google-bert/bert-base-chinese",
    teacher_minutes: float = 5,
    student_minutes: float = 15,
    size: int = 64_000,
) -> None:
    torch.set_float32_matmul_precision("high")
    # It compiles a kernel for each shape of batch.
    torch.backends.cuda.enable_cudnn_sdp(False)
    nlp = spacy.load(start)
    gold = read_corpus(corpus / "news/train") + read_corpus(corpus / "mapped")
    width = reader_of(nlp.pipeline[0][1].model).network.width
    teacher = Teacher(nlp, bert, width).to(DEVICE)
    # Each forked worker would otherwise copy every document while it looks for garbage.
    gc.freeze()
    train_teacher(teacher, batches(nlp, syntax, gold, size // 5, 20), teacher_minutes)

    def label(documents: list[dict]) -> list[dict]:
        texts = [{"text": data["text"]} for data in documents]
        return labelled(teacher, texts, batches(nlp, syntax, texts, 2 * size, 1))

    dev = read_corpus(corpus / "news/dev/news.jsonl")
    print(f"The teacher's trigger F1 on dev: {trigger_f1(dev, label(dev)):.1f}", flush=True)
    gc.disable()
    taught = label([*srsly.read_jsonl(corpus / "passages.jsonl"), *gold, *gold])
    gc.freeze()
    gc.enable()
    train_student(nlp, teacher, batches(nlp, syntax, taught, size, 10), student_minutes)
    output.parent.mkdir(parents=True, exist_ok=True)
    nlp.to_disk(output)


if __name__ == "__main__":
    typer.run(main)
