"""`eventx types`."""

import sys
from itertools import groupby
from typing import Annotated

import typer

from ..files import json_line
from ..loading import READY, load_pipeline
from ..outputs.catalogue import catalogue
from .common import Model, print_table


def types(
    model: Model = READY,
    as_json: Annotated[bool, typer.Option("--json", help="JSON Lines, with meanings too.")] = False,
) -> None:
    """List the types of event and record that a pipeline finds, and their roles."""
    rows = catalogue(load_pipeline(model))
    if as_json:
        sys.stdout.buffer.writelines(map(json_line, rows))
        return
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
