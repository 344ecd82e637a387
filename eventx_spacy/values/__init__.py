"""What an argument's words mean: days, a number with its unit, or a name."""

from .meaning import Meanings

__all__ = ["Meanings"]
