"""Pure torch layers. A batch of texts is one flat (characters, width) tensor, with no padding."""
