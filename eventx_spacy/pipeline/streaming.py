"""What `pipe` does in every component: batches, in which a bad Doc costs only itself."""

from collections.abc import Callable, Iterable, Iterator

from spacy.pipeline import Pipe
from spacy.tokens import Doc

from ..annotations.store import Views
from ..batching import by_size

# The same for all, so that they meet the same batches, and the shared encoder reads each once.
_CHARACTERS = 48_000


def in_batches(
    pipe: Pipe, annotate: Callable[[list[Doc]], object], docs: Iterable[Doc], batch_size: int
) -> Iterator[Doc]:
    def annotated(batch: list[Doc]) -> Iterator[Doc]:
        try:
            annotate(batch)
        except Exception as error:
            if len(batch) == 1:
                pipe.get_error_handler()(pipe.name, pipe, batch, error)  # type: ignore[attr-defined]
                return
        else:
            yield from batch
            return
        yield from annotated(batch[: len(batch) // 2])
        yield from annotated(batch[len(batch) // 2 :])

    for held in by_size(map(Views.of, docs), lambda views: len(views.doc), _CHARACTERS, batch_size):
        yield from annotated([views.doc for views in held])
