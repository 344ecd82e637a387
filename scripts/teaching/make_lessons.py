"""Write what several table taggers, together, make of some texts: lessons for a student.

A lesson is a window with the mean of their pointer tables, mixed with the gold where it has any.
It also holds the vectors of the first teacher's encoder.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import numpy as np
import spacy
import srsly
import torch
import typer
from spacy.language import Language
from tqdm import tqdm

from eventx_spacy.layers.pointers import decode_spans, pointer_targets
from eventx_spacy.layers.ragged import Layout
from eventx_spacy.models.bridge import fast_precision, limit_kernel_caches, module_of
from eventx_spacy.models.table import Row, Table, rows_of
from eventx_spacy.pipeline import TableTagger
from eventx_spacy.pipeline.batching import by_size
from eventx_spacy.training.corpus import Corpus

GOLD_SHARE = 0.5
# A trigger this likely gets a row of arguments.
LEAST_SCORE = 0.2


def tables_of(nlp: Language, student: TableTagger, file: Path, syntax: str) -> Iterator[Table]:
    for example in Corpus(str(file), "nothing", syntax)(nlp):
        if example.reference._.events:
            yield from student.gold_items(example, Counter())
        else:
            yield from student.make_items(example.predicted)


def mixed(tables: list[Table], teachers: dict[TableTagger, float]) -> Iterator[dict]:
    layout = Layout([table.size for table in tables], device=torch.device("cpu"))
    unparsed = [replace(table, parse=table.parse.dropped()) for table in tables]
    texts = [table.texts[0] for table in tables]
    encoded = {t: t.model.get_ref("encoder").predict(texts) for t in teachers}
    networks = {t: module_of(t.model).eval() for t in teachers}
    read = {
        t: networks[t].read(encoded[t], layout, tables if t.schema.tags else unparsed)
        for t in teachers
    }
    triggers = sum(
        share * networks[t].trigger_logits(read[t], layout).sigmoid()
        for t, share in teachers.items()
    )
    gold = pointer_targets((table.triggers or () for table in tables), layout, triggers.shape[1])
    is_labelled = torch.tensor([table.triggers is not None for table in tables])
    triggers = triggers.lerp(gold, GOLD_SHARE * is_labelled[layout.owner, None, None])

    has_gold = []
    for table, found in zip(
        tables, decode_spans(triggers.numpy(), layout, LEAST_SCORE), strict=True
    ):
        known = table.triggers or []
        more = [span for span in (s._replace(score=1.0) for s in found) if span not in known]
        added = [Row(span) for span in more if table.owns(span)]
        has_gold += [True] * len(table.rows) + [False] * len(added)
        table.triggers, table.rows = known + more, table.rows + added
    arguments = torch.empty(0)
    if rows := rows_of(tables):
        arguments = 0
        for t, share in teachers.items():
            marked = networks[t].marked(read[t], layout, tables)
            logits, _, along = networks[t].row_logits(marked, layout, rows)
            arguments = arguments + share * logits.sigmoid()
        gold = pointer_targets((row.arguments for _, row in rows), along, logits.shape[1])
        arguments = arguments.lerp(
            gold, GOLD_SHARE * torch.tensor(has_gold)[along.owner, None, None]
        )

    sizes = layout.lengths.tolist()
    parts = {
        "vectors": next(iter(encoded.values())).half().split(sizes),
        "triggers": triggers.half().split(sizes),
        "arguments": arguments.half().split([table.size * len(table.rows) for table in tables]),
    }
    for i, table in enumerate(tables):
        yield {
            "text": table.texts[0],
            "parse": np.stack(table.parse).astype(np.int16),
            "rows": [row.trigger[:3] for row in table.rows],
        } | {name: values[i].numpy() for name, values in parts.items()}


def main(
    output: Path,
    texts: list[Path],
    student: Annotated[str, typer.Option(help="The pipeline whose table tagger is to learn.")],
    syntax: Annotated[str, typer.Option(help="The pipeline that tags and parses for it.")],
    teacher: Annotated[list[str], typer.Option(help="PIPELINE=SHARE. The shares add up to 1.")],
) -> None:
    limit_kernel_caches()
    nlp = spacy.load(student)
    learner = nlp.pipeline[0][1]
    named = (choice.rpartition("=") for choice in teacher)
    teachers = {spacy.load(name).pipeline[0][1]: float(share) for name, _, share in named}
    for pipe in teachers:
        assert (pipe.labels, pipe.schema.roles) == (learner.labels, learner.schema.roles)
        assert pipe.schema.tags in ([], learner.schema.tags)
    tables = [table for file in texts for table in tables_of(nlp, learner, file, syntax)]
    batches = list(by_size(sorted(tables, key=lambda t: t.size), lambda t: t.size, 3000))
    with torch.no_grad(), fast_precision():
        lessons = [one for batch in tqdm(batches, mininterval=60) for one in mixed(batch, teachers)]
    output.parent.mkdir(parents=True, exist_ok=True)
    srsly.write_msgpack(output, lessons)


if __name__ == "__main__":
    typer.run(main)
