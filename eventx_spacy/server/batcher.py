"""One model for many requests: chunks that arrive together are run together."""

import asyncio
from collections.abc import Awaitable, Callable
from itertools import islice

from ..annotations.schema import Json
from ..engines.extractor import Chunk, Extractor, chunks_of
from ..errors import EventxError

Results = list[Json | EventxError]

_BATCH_CHARACTERS = 24_000
# Seconds to wait for one more request. A batch costs more than this before its first character.
_PAUSE = 0.005


class Batcher:
    def __init__(self, extractor: Extractor) -> None:
        self.extractor = extractor
        self._waiting: asyncio.Queue[tuple[Chunk, asyncio.Future[Results]]] = asyncio.Queue()

    async def results(self, documents: Chunk, is_gone: Callable[[], Awaitable[bool]]) -> list[Json]:
        """A chunk at a time, so that a long request takes turns with the others."""
        found = []
        for number, chunk in enumerate(chunks_of(documents)):
            if number and await is_gone():
                raise EventxError("the client has left")
            future = asyncio.get_running_loop().create_future()
            self._waiting.put_nowait((chunk, future))
            for result in await future:
                if isinstance(result, EventxError):
                    raise result
                found.append(result)
        return found

    async def run(self) -> None:
        while True:
            await self._run_batch()

    async def _run_batch(self) -> None:
        jobs = [await self._waiting.get()]
        while sum(len(d.data["text"]) for chunk, _ in jobs for d in chunk) < _BATCH_CHARACTERS:
            if self._waiting.empty():
                await asyncio.sleep(_PAUSE)
            if self._waiting.empty():
                break
            jobs.append(self._waiting.get_nowait())
        batch = [document for chunk, _ in jobs for document in chunk]
        results = iter(await asyncio.to_thread(self.extractor.results, batch))
        for chunk, future in jobs:
            own = list(islice(results, len(chunk)))
            if not future.cancelled():
                future.set_result(own)
