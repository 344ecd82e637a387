"""A token a character, as spaCy's Chinese tokenizer gives, but in linear time."""

import re
from collections.abc import Callable

from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import DummyTokenizer, registry
from spacy.vocab import Vocab

from .view import remember_text

_TOKEN = re.compile(r"(\S)( ?)|(\s+)")
_SURROGATE = re.compile("[\ud800-\udfff]")


def replace_surrogates(text: str) -> str:
    """Half a surrogate pair, left where an emoji was cut, cannot be stored in a Doc or a file."""
    return _SURROGATE.sub("\ufffd", text)


class CharacterTokenizer(DummyTokenizer):
    def __init__(self, vocab: Vocab) -> None:
        self.vocab = vocab

    def __call__(self, text: str) -> Doc:
        text = replace_surrogates(text)
        tokens = _TOKEN.findall(text)
        words = [char or gap for char, _, gap in tokens]
        spaces = [bool(space) for _, space, _ in tokens]
        return remember_text(Doc(self.vocab, words=words, spaces=spaces), text)


@registry.tokenizers("eventx.CharacterTokenizer.v1")
def character_tokenizer() -> Callable[[Language], CharacterTokenizer]:
    return lambda nlp: CharacterTokenizer(nlp.vocab)
