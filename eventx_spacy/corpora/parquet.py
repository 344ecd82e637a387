"""Texts to extract from, in Parquet. PyArrow is an optional extra."""

from collections.abc import Callable, Iterator
from pathlib import Path

from ..annotations.validate import Json
from ..errors import EventxError, require_arrow
from .source import Located


def read_texts(path: Path, report: Callable[[Exception], None]) -> Iterator[Located]:
    """The `text` and, if there is one, the `id` of each row. A bad row is reported."""
    arrow = require_arrow()
    try:
        with path.open("rb") as raw, arrow.parquet.ParquetFile(raw, buffer_size=2**20) as file:
            if "text" not in (names := file.schema_arrow.names):
                raise EventxError(f'{path}: no column is called "text". It has {", ".join(names)}.')
            batches = file.iter_batches(256, columns=[n for n in ("id", "text") if n in names])
            for number, row in enumerate((b[i : i + 1] for b in batches for i in range(len(b))), 1):
                try:
                    yield Located(f"{path}:{number}", _with_json_id(*row.to_pylist()))
                except (ValueError, OverflowError) as error:
                    report(EventxError(f"{path}:{number}: this row cannot be read: {error}"))
    except (arrow.ArrowException, OSError) as error:
        raise EventxError(f"{path}: not a Parquet file, or a damaged one: {error}") from None


def _with_json_id(row: Json) -> Json:
    id_ = row.pop("id", None)
    # pandas writes a missing number as NaN, which JSON does not have.
    if id_ is None or id_ != id_:
        return row
    if isinstance(id_, bytes):
        return row | {"id": id_.hex()}
    return row | {"id": id_ if isinstance(id_, str | int | float) else str(id_)}
