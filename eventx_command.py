"""What the `eventx` command imports first, so that eventx_spacy leaves spaCy until it is needed."""

from eventx_spacy.cli import main

__all__ = ["main"]
