"""What models read: a folded view of the text, in sentences and windows."""

from .view import TextView, text_of, view_of
from .windows import Window, overlapping

__all__ = ["TextView", "Window", "overlapping", "text_of", "view_of"]
