"""Installed as `eventx_spacy.configs`, so that `eventx train` works outside the checkout."""
