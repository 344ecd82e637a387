"""The errors and warnings that eventx raises on purpose."""

from importlib.util import find_spec
from typing import Any


class EventxError(ValueError):
    """Something that the user can put right. The command line shows it with no traceback."""


class GoldWarning(UserWarning):
    """Some gold labels cannot be represented by a component, so it cannot learn them."""


def require_extra(extra: str, module: str) -> None:
    if find_spec(module) is None:
        raise EventxError(f"This needs {module}. In the checkout, run: pip install '.[{extra}]'")


def require_arrow() -> Any:
    require_extra("parquet", "pyarrow")
    import pyarrow.parquet

    return pyarrow
