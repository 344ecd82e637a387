"""The encoders. Importing this registers their architectures."""

from . import compact, shared, transformer
from .base import Encoder

__all__ = ["Encoder", "compact", "shared", "transformer"]
