"""Train a table tagger further, on lessons and on text that has no events."""

import random
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Annotated

import numpy as np
import spacy
import srsly
import torch
import typer
from thinc.api import fix_random_seed
from torch import Tensor, nn

from eventx_spacy.layers.pointers import POINTERS, Scored, pointer_loss
from eventx_spacy.layers.ragged import Layout
from eventx_spacy.models.bridge import fast_precision, limit_kernel_caches, module_of
from eventx_spacy.models.parse_features import Parse
from eventx_spacy.models.table import Row, Table, rows_of
from eventx_spacy.pipeline import TableTagger
from eventx_spacy.pipeline.batching import by_size
from eventx_spacy.text import Window
from eventx_spacy.training.corpus import Corpus

BATCH_CHARACTERS = 2500
TYPICAL_LESSONS = 25  # in a batch
RUN_ON = 0.04


def quiet_lessons(pipe: TableTagger, examples: list) -> Iterator[dict]:
    for table in (t for example in examples for t in pipe.make_items(example.predicted)):
        triggers = np.zeros((table.size, len(pipe.labels), POINTERS), dtype=np.float16)
        parse = np.stack(table.parse)
        yield {"text": table.texts[0], "parse": parse, "rows": [], "triggers": triggers}


def run_on(quiet: dict, lesson: dict) -> dict:
    """The lesson after other text, with no stop between, as a window of a long run may begin."""
    lead = "".join(filter(str.isalnum, quiet["text"]))[: random.randint(5, 150)]
    size, rows = len(lesson["text"]), lesson["rows"]
    joined = {
        "text": lead + lesson["text"],
        "parse": np.zeros((3, len(lead) + size), dtype=np.int16),
        "rows": [(label, start + len(lead), end + len(lead)) for label, start, end in rows],
        "triggers": np.pad(lesson["triggers"], ((len(lead), 0), (0, 0), (0, 0))),
    }
    if rows:
        by_row = lesson["arguments"].reshape(len(rows), size, -1, POINTERS)
        padded = np.pad(by_row, ((0, 0), (len(lead), 0), (0, 0), (0, 0)))
        joined["arguments"] = padded.reshape(-1, *padded.shape[2:])
    return joined


def batches(lessons: list[dict], quiet: list[dict]) -> Iterator[list[dict]]:
    def size(lesson: dict) -> int:
        return len(lesson["text"])

    while True:
        epoch = [
            run_on(random.choice(quiet), x) if random.random() < RUN_ON else x for x in lessons
        ]
        found = list(
            by_size(
                sorted(epoch + quiet, key=lambda x: size(x) + 4 * random.random()),
                size,
                BATCH_CHARACTERS // 2,
            )
        )
        random.shuffle(found)
        # Two lengths a batch: quiet sentences are short, and would otherwise come all together.
        yield from (one + other for one, other in zip(found[::2], found[1::2], strict=False))


def table_of(lesson: dict) -> Table:
    size, triggers = len(lesson["text"]), [Scored(*row) for row in lesson["rows"]]
    window, parse = Window(0, size, 0, size), Parse(*lesson["parse"])
    return Table([lesson["text"]], window, parse, triggers, list(map(Row, triggers)), (0, 0))


def joined(lessons: list[dict], name: str) -> Tensor:
    return torch.from_numpy(np.concatenate([lesson[name] for lesson in lessons])).float()


def loss_of(pipe: TableTagger, mimic: nn.Linear, batch: list[dict], vector_weight: float) -> Tensor:
    network, tables = module_of(pipe.model).train(), list(map(table_of, batch))
    vectors, _ = pipe.model.get_ref("encoder").begin_update([lesson["text"] for lesson in batch])
    layout = Layout([table.size for table in tables], device=vectors.device)
    read = network.read(vectors, layout, tables)
    loss = 2 * pointer_loss(network.trigger_logits(read, layout), joined(batch, "triggers")).sum()
    if rows := rows_of(tables):
        logits, allowed, _ = network.row_logits(network.marked(read, layout, tables), layout, rows)
        targets = joined([lesson for lesson in batch if lesson["rows"]], "arguments")
        loss = loss + (pointer_loss(logits, targets) * allowed).sum()
    if taught := [lesson for lesson in batch if "vectors" in lesson]:
        places = layout.tensor(["vectors" in lesson for lesson in batch])[layout.owner].nonzero()
        errors = mimic(vectors.index_select(0, places[:, 0])).float() - joined(taught, "vectors")
        loss = loss + vector_weight * errors.square().mean(1).sum()
    return loss / TYPICAL_LESSONS


def main(
    output: Path,
    lessons: list[Path],
    student: Annotated[str, typer.Option(help="The pipeline whose table tagger is to learn.")],
    syntax: Annotated[str, typer.Option(help="The pipeline that tags and parses for it.")],
    quiet: Annotated[str, typer.Option(help="Texts that have no events.")],
    dev: Annotated[str, typer.Option(help="Gold on which to report.")],
    steps: int = 5500,
    learn_rate: float = 0.002,
    vector_weight: float = 0.2,
    dropout: float = 0.15,
    seed: int = 0,
) -> None:
    limit_kernel_caches()
    fix_random_seed(seed)
    (name,) = spacy.util.load_meta(Path(student) / "meta.json")["pipeline"]
    settings = {f"components.{name}.model.{part}dropout": dropout for part in ("", "encoder.")}
    nlp = spacy.load(student, config=settings)
    pipe = nlp.get_pipe(name)
    taught = [lesson for file in lessons for lesson in srsly.read_msgpack(file)]
    silent = list(quiet_lessons(pipe, list(Corpus(quiet, "nothing", syntax)(nlp))))
    held_out = Corpus(dev, "nothing", syntax)

    encoder = pipe.model.get_ref("encoder")
    mimic = nn.Linear(encoder.get_dim("nO"), taught[0]["vectors"].shape[1])
    weights = list(nn.ModuleList([module_of(pipe.model), module_of(encoder), mimic]).parameters())
    optimizer = torch.optim.AdamW(weights, weight_decay=0.03, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, learn_rate, steps, pct_start=0.03, anneal_strategy="linear", cycle_momentum=False
    )
    for step, batch in enumerate(islice(batches(taught, silent), steps), 1):
        with fast_precision():
            loss = loss_of(pipe, mimic, batch, vector_weight)
        loss.backward()
        nn.utils.clip_grad_norm_(weights, 10)
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
        if step % 1000 == 0 or step == steps:
            scores = nlp.evaluate(list(held_out(nlp)))
            shown = (f"{m} {100 * scores[f'{m}_f']:.1f}" for m in ("trigger", "argument"))
            print(f"step {step} of {steps}:", *shown, flush=True)
            output.mkdir(parents=True, exist_ok=True)
            nlp.to_disk(output / "model")


if __name__ == "__main__":
    typer.run(main)
