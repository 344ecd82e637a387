"""Results as nested Parquet columns, shaped as in the JSON format. PyArrow is an optional extra."""

import json
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, get_args, get_origin, get_type_hints

from typing_extensions import is_typeddict

from ..annotations.schema import LAYERS, Json
from ..batching import by_size
from ..errors import require_arrow
from ..text.tokenizer import replace_surrogates

_GROUP_CHARACTERS = 500_000


def _arrow_type(shape: Any) -> Any:
    arrow = require_arrow()
    if is_typeddict(shape):
        return arrow.struct({key: _arrow_type(of) for key, of in get_type_hints(shape).items()})
    if get_origin(shape) is list:
        return arrow.list_(_arrow_type(*get_args(shape)))
    if choices := get_args(shape):  # an optional value, or one of some strings
        return _arrow_type(type(choices[0]) if isinstance(choices[0], str) else choices[0])
    return {str: arrow.string(), int: arrow.int64(), float: arrow.float64()}[shape]


def result_schema(*, with_error: bool = False) -> Any:
    shapes = LAYERS | ({"error": str} if with_error else {})
    return require_arrow().schema({name: _arrow_type(shape) for name, shape in shapes.items()})


def write_results(path: Path, documents: Callable[[], Iterable[Json]]) -> None:
    """A row a document. A column has one type: ids are text unless all are integers, and so is
    `meta`, as JSON.
    """
    arrow = require_arrow()
    numbered = all(type(d["id"]) is int and abs(d["id"]) < 2**63 for d in documents())
    id_type = arrow.int64() if numbered else arrow.string()
    texts = ((name, arrow.string()) for name in ("date", "meta", "text"))
    schema = arrow.schema([("id", id_type), *texts, *result_schema()])

    def as_text(value: object) -> str:
        text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        return replace_surrogates(text)

    def row(data: Json) -> Json:
        keys = data.keys() & ({"date", "meta"} if numbered else {"id", "date", "meta"})
        return data | {key: as_text(data[key]) for key in keys}

    with path.open("wb") as raw, arrow.parquet.ParquetWriter(raw, schema) as file:
        for group in by_size(map(row, documents()), lambda d: len(d["text"]), _GROUP_CHARACTERS):
            file.write_table(arrow.Table.from_pylist(group, schema=schema))
