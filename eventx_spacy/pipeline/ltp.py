"""`eventx_ltp`: words, tags and heads from LTP, which the table tagger's paper uses."""

import io
import json
import re
from collections.abc import Iterator
from contextlib import redirect_stdout
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from spacy.language import Language
from spacy.tokens import Doc

from ..errors import EventxError
from ..text import TextView, view_of

# LTP silently joins whatever lies past 510 wordpieces to the last word.
_LONGEST = 400
_LTP_LAYERS = re.compile(
    r"ltp_core\.models\.(ltp_model\.LTPModule|utils\.(transformer\.)?load_transformers"
    r"|processor\.[A-Z]\w+|components\.\w+\.[A-Z]\w+)"
)


class _Word(NamedTuple):
    start: int  # in the user's text
    end: int
    tag: str
    head: int  # the start of its head
    dep: str


@Language.factory(
    "eventx_ltp",
    assigns=["token.tag", "token.dep", "token.head", "token.is_sent_start"],
    retokenizes=True,
    default_config={"model": "LTP/small"},
)
class LtpSyntax:
    """Returns a new Doc of the same text with LTP's words, so it goes first in a pipeline.

    `model` is a folder, or a name on the Hugging Face Hub. It is not saved with the pipeline.
    """

    def __init__(self, nlp: Language, name: str, model: str) -> None:
        self.location = model

    @cached_property
    def _ltp(self) -> Any:
        try:
            from huggingface_hub import snapshot_download
            from ltp import LTP
        except ImportError:
            raise EventxError(
                "eventx_ltp needs LTP: pip install ltp (read its licence first)"
            ) from None
        # LTP 4.2's own download and its tokenizer call both fail with transformers 5.
        folder = self.location if Path(self.location).is_dir() else snapshot_download(self.location)
        json.loads((Path(folder) / "config.json").read_bytes(), object_hook=_refuse_code)
        with redirect_stdout(io.StringIO()):
            ltp = LTP(str(folder))
        ltp.tokenizer.batch_encode_plus = ltp.tokenizer.__call__
        return ltp

    def _words(self, view: TextView) -> Iterator[_Word]:
        for first, last in view.sentences:
            for start in range(first, last, _LONGEST):
                if (text := view.text[start : min(start + _LONGEST, last)]).strip():
                    yield from self._parse(view, start, text)

    def _parse(self, view: TextView, start: int, text: str) -> Iterator[_Word]:
        # One at a time: in a batch, a shorter sentence can gain a phantom word.
        result = self._ltp.pipeline([text], tasks=["cws", "pos", "dep"])
        spans, end = [], 0
        for word in result.cws[0]:
            begin = text.index(word.strip(), end)
            end = begin + len(word.strip())
            spans.append(view.to_source(start + begin, start + end))
        arcs = zip(result.pos[0], result.dep[0]["head"], result.dep[0]["label"], strict=True)
        for span, (tag, head, label) in zip(spans, arcs, strict=True):
            yield _Word(
                *span, tag, (spans[head - 1] if head else span)[0], label if head else "ROOT"
            )

    def __call__(self, doc: Doc) -> Doc:
        text = view_of(doc).source
        if not (found := list(self._words(view_of(doc)))):
            return doc
        words: list[_Word] = []
        spaces: list[bool] = []
        done, host = 0, found[0].start
        for word in [*found, None]:
            start = len(text) if word is None else word.start
            if words and done < start and text[done] == " ":
                spaces[-1], done = True, done + 1
            if done < start:
                words.append(_Word(done, start, "_SP", host, "dep"))
                spaces.append(False)
            if word is not None:
                words.append(word)
                spaces.append(False)
                done, host = word.end, word.start
        index = {word.start: i for i, word in enumerate(words)}
        parsed = Doc(
            doc.vocab,
            words=[text[word.start : word.end] for word in words],
            spaces=spaces,
            tags=[word.tag for word in words],
            heads=[index[word.head] for word in words],
            deps=[word.dep for word in words],
            user_data=doc.user_data,
        )
        parsed._context = doc._context  # what `nlp.pipe(as_tuples=True)` hands back
        return parsed


def _refuse_code(setting: dict[str, Any]) -> dict[str, Any]:
    """LTP calls whatever function its config names."""
    if "_ltp_target_" in setting and not _LTP_LAYERS.fullmatch(str(setting["_ltp_target_"])):
        raise EventxError(
            f"This LTP model would run {setting['_ltp_target_']}, so it is not loaded."
        )
    return setting
