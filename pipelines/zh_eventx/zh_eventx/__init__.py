"""The ready pipeline: `spacy.load("zh_eventx")`."""

from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.util import load_model_from_path


def load(**overrides: Any) -> Language:
    if overrides.get("enable"):
        # spaCy refuses to enable a component that the saved config disables.
        overrides["config"] = {"nlp.disabled": [], **overrides.get("config", {})}
    return load_model_from_path(Path(__file__).parent / "model", **overrides)
