"""Rows of a Parquet file. PyArrow is an optional extra."""

from collections.abc import Iterator
from pathlib import Path

from ..annotations.schema import LAYERS
from ..errors import EventxError, require_arrow
from .decoding import Located
from .fields import Row


def parquet_rows(path: Path, name: str) -> Iterator[Row]:
    arrow = require_arrow()
    try:
        with path.open("rb") as raw, arrow.parquet.ParquetFile(raw, buffer_size=2**20) as file:
            columns = [column for column in file.schema_arrow.names if column not in LAYERS]
            batches = file.iter_batches(256, columns=columns)
            for number, row in enumerate((b[i : i + 1] for b in batches for i in range(len(b))), 1):
                try:
                    yield Located(f"{name}:{number}", *row.to_pylist())
                except (ValueError, OverflowError) as error:
                    yield EventxError(f"{name}:{number}: this row cannot be read: {error}")
    except (arrow.ArrowException, OSError) as error:
        raise EventxError(f"{name}: not a Parquet file, or a damaged one: {error}") from None
