"""What an encoder is: windows of the view go in, and one (characters, width) tensor comes out."""

from thinc.api import Model
from torch import Tensor

Encoder = Model[list[str], Tensor]
