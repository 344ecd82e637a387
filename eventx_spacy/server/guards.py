"""What a request must pass before any work is done for it, and what may be logged of it."""

import asyncio
import logging
import traceback
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from urllib.parse import urlsplit

from fastapi import HTTPException, Request
from starlette.requests import ClientDisconnect

from ..documents.decoding import Located
from ..errors import EventxError

_UPLOAD_SECONDS = 60


@dataclass(frozen=True)
class Limits:
    bytes: int
    characters: int
    documents: int
    queue: int


@dataclass
class Gate:
    limits: Limits
    inside: int = 0

    @asynccontextmanager
    async def admit(self, request: Request) -> AsyncIterator[bytes]:
        """The body, and a place in the queue until the answer is ready."""
        if _is_cross_site(request):
            raise HTTPException(403, "a page of another site may not call this server")
        if self.inside >= self.limits.queue:
            await _body(request, 0)
            full = f"the queue is at its limit of {self.limits.queue:,} requests. Try again."
            raise HTTPException(503, full, {"Retry-After": "1"})
        self.inside += 1
        try:
            if (body := await _body(request, self.limits.bytes)) is None:
                raise _too_large(self.limits.bytes, "bytes")
            yield body
        except EventxError as error:
            raise HTTPException(422, str(error)) from None
        except HTTPException:
            raise
        except Exception as error:
            # The error's own words may quote the text.
            where = "".join(traceback.format_tb(error.__traceback__))
            logging.getLogger("uvicorn.error").error("%s at\n%s", type(error).__name__, where)
            raise HTTPException(500, f"eventx failed with {type(error).__name__}") from None
        finally:
            self.inside -= 1

    def bounded(self, documents: Iterable[Located]) -> list[Located]:
        """Stops reading at the first limit that is passed."""
        taken, characters = [], 0
        for document in documents:
            taken.append(document)
            if (characters := characters + len(document.data["text"])) > self.limits.characters:
                raise _too_large(self.limits.characters, "characters")
            if len(taken) > self.limits.documents:
                raise _too_large(self.limits.documents, "documents")
        return taken


def _too_large(limit: int, unit: str) -> HTTPException:
    return HTTPException(413, f"the request is over the limit of {limit:,} {unit}. Split it.")


def _is_cross_site(request: Request) -> bool:
    """Any page that the user opens can post to the loopback. Programs send neither header."""
    if site := request.headers.get("sec-fetch-site"):
        return site not in ("same-origin", "none")
    origin = request.headers.get("origin")
    return origin is not None and urlsplit(origin).netloc != request.headers.get("host")


async def _body(request: Request, most: int) -> bytes | None:
    """None if it is too large. It is still read, or its sender would see a reset and no answer."""
    body, size = bytearray(), 0
    try:
        async with asyncio.timeout(_UPLOAD_SECONDS):
            async for part in request.stream():
                if (size := size + len(part)) <= most:
                    body += part
    except (TimeoutError, ClientDisconnect):
        raise HTTPException(408, f"the body did not arrive in {_UPLOAD_SECONDS} seconds") from None
    return bytes(body) if size <= most else None
