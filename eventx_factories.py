"""What spaCy imports into every program, to learn our factories. It sets no Doc extension."""

from eventx_spacy import pipeline

__all__ = ["pipeline"]
