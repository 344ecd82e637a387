"""Reading corpora for spaCy's training loop, and training a whole pipeline with it."""

from . import augment, corpus

__all__ = ["augment", "corpus"]
