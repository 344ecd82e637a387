"""A name for everything that a training run comes from, so that a stale checkpoint is not used."""

import hashlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from spacy.util import get_package_path, is_package
from thinc.api import Config

from .. import __version__
from ..files import contents_digest

# The settings whose values name a file, a folder or a pipeline.
_SOURCES = {"path", "syntax", "source", "start_from", "types", "words", "name"}


def _named(section: dict[str, Any]) -> Iterator[str]:
    for key, value in section.items():
        if isinstance(value, dict):
            yield from _named(value)
        elif key in _SOURCES and isinstance(value, list):
            yield from value
        elif key in _SOURCES and isinstance(value, str):
            yield value.rpartition(":")[0] if key == "start_from" else value


def fingerprint(config: Config) -> str:
    filled = config.interpolate()
    digest = hashlib.sha256(f"{__version__}{filled.to_str()}".encode())
    weights = (filled.get("initialize", {}).get(key) for key in ("vectors", "init_tok2vec"))
    for name in sorted({*_named(filled), *filter(None, weights)}):
        digest.update(contents_digest(get_package_path(name) if is_package(name) else Path(name)))
    return digest.hexdigest()
