"""Parquet: texts to extract from, and results as nested columns. PyArrow is an optional extra."""

import json
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from ..annotations.validate import Json
from ..errors import EventxError, require_extra
from ..pipeline.batching import by_size
from ..text.tokenizer import replace_surrogates
from .source import Located

_GROUP_CHARACTERS = 500_000


def require_arrow() -> Any:
    require_extra("parquet", "pyarrow")
    import pyarrow.parquet

    return pyarrow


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


def result_schema(*, with_error: bool = False) -> Any:
    """The three layers, shaped as in the JSON format."""
    arrow = require_arrow()
    text, index = arrow.string(), arrow.int64()

    def items(**fields: Any) -> Any:
        return arrow.list_(arrow.struct(fields | {"score": arrow.float64(), "by": text}))

    mention = {"text": text, "start": index, "end": index}
    arguments = items(role=text, **mention, filled_from=index)
    layers = {
        "events": items(type=text, trigger=arrow.struct(mention), arguments=arguments),
        "relations": items(type=text, source=index, target=index),
        "records": items(type=text, arguments=items(role=text, **mention)),
    }
    return arrow.schema(layers | ({"error": text} if with_error else {}))


def write_results(path: Path, documents: Callable[[], Iterable[Json]]) -> None:
    """A row a document. A column has one type, so ids are text unless all are integers."""
    arrow = require_arrow()
    numbered = all(type(d["id"]) is int and abs(d["id"]) < 2**63 for d in documents())
    id_type = arrow.int64() if numbered else arrow.string()
    schema = arrow.schema([("id", id_type), ("text", arrow.string()), *result_schema()])

    def as_text(id_: object) -> str:
        return replace_surrogates(id_ if isinstance(id_, str) else json.dumps(id_))

    rows = (data if numbered else data | {"id": as_text(data["id"])} for data in documents())
    with path.open("wb") as raw, arrow.parquet.ParquetWriter(raw, schema) as file:
        for group in by_size(rows, lambda data: len(data["text"]), _GROUP_CHARACTERS):
            file.write_table(arrow.Table.from_pylist(group, schema=schema))
