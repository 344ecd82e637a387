"""`eventx types`."""

import sys
from itertools import groupby
from typing import Annotated

import typer

import eventx_spacy

from ..files import json_line
from ..loading import READY, load_pipeline, opening
from ..outputs.catalogue import catalogue, saved_catalogue
from .common import Define, Model, print_table


def types(
    model: Model = READY,
    as_json: Annotated[bool, typer.Option("--json", help="JSON Lines, with meanings too.")] = False,
    define: Define = None,
) -> None:
    if define:
        rows = catalogue(eventx_spacy.define(load_pipeline(model), define))
    else:
        with opening(model) as folder:
            rows = saved_catalogue(folder)
    if as_json:
        sys.stdout.buffer.writelines(map(json_line, rows))
        return
    rows.sort(key=lambda row: not row["enabled"])
    for (name, enabled), own in groupby(rows, lambda row: (row["component"], row["enabled"])):
        cells = (
            [
                " ".join(filter(None, (row["type"], row.get("label")))),
                row.get("english", ""),
                row.get("group", ""),
                ", ".join(f"{role} {label or ''}".strip() for role, label in row["roles"].items()),
            ]
            for row in own
        )
        title = name if enabled else f"{name} (disabled)"
        print_table(title, ["type", "English", "group", "roles"], cells)
