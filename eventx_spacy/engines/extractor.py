"""What every engine runs: a pipeline over chunks of documents, of which any may fail alone."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from spacy.language import Language

from .. import __version__
from ..annotations import annotate, to_dict
from ..annotations.validate import Json
from ..batching import by_size
from ..defining import Definitions, define
from ..documents.decoding import Located
from ..errors import EventxError
from ..files import contents_digest, json_line
from ..loading import READY, load_pipeline, use_gpu

# A few seconds of work. All engines cut the same chunks, and so agree to the last digit.
_CHUNK_CHARACTERS = 24_000

Chunk = list[Located]
# For each document of a chunk, its line of JSON or what went wrong.
Lines = list[bytes | EventxError]


def as_input(data: Json) -> Json:
    """What passes from a user's document to its result."""
    kinds = {"id": object, "date": str, "meta": dict, "text": str}
    return {key: data[key] for key in kinds if key in data and isinstance(data[key], kinds[key])}


def chunks_of(documents: Iterable[Located | None]) -> Iterator[Chunk]:
    """None means that the input pauses. The chunk then ends, and an empty one follows."""
    for pauses, run in groupby(documents, lambda located: located is None):
        # Only these keys are read, and the others may be large.
        bare = (Located(place, as_input(data)) for place, data in filter(None, run))
        yield from (
            [[]] if pauses else by_size(bare, lambda d: len(d.data["text"]), _CHUNK_CHARACTERS)
        )


@dataclass
class Extractor:
    """The pipeline is loaded at first use, once in each process."""

    model: str = READY
    exclude: Sequence[str] = ()
    gpu_id: int = -1
    enable: Sequence[str] = ()
    definitions: Definitions | None = None

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return type(self), (self.model, self.exclude, self.gpu_id, self.enable, self.definitions)

    @cached_property
    def nlp(self) -> Language:
        use_gpu(self.gpu_id)
        nlp = load_pipeline(self.model, self.exclude, self.enable)
        return define(nlp, self.definitions) if self.definitions else nlp

    def fingerprint(self) -> bytes:
        """Equal only for extractors that give the same results."""
        root, names = self.nlp.path, self.nlp.pipe_names
        assert root is not None
        parts = (
            contents_digest(root / part) for part in ("config.cfg", "tokenizer", "vocab", *names)
        )
        return hashlib.sha256(
            repr([__version__, names, self.definitions, *parts]).encode()
        ).digest()

    def results(self, chunk: Chunk) -> list[Json | EventxError]:
        nlp = self.nlp
        try:
            docs = (annotate(nlp.make_doc(data["text"]), as_input(data)) for _, data in chunk)
            return list(map(to_dict, nlp.pipe(docs)))
        except Exception as error:
            if len(chunk) == 1:
                return [EventxError(f"{chunk[0].place}: {error!r}")]
        half = len(chunk) // 2
        return self.results(chunk[:half]) + self.results(chunk[half:])

    def lines(self, chunk: Chunk) -> Lines:
        return [r if isinstance(r, EventxError) else json_line(r) for r in self.results(chunk)]
