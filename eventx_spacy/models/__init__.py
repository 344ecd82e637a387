"""Thinc architectures: Docs to tensors and back."""
