"""The routes."""

import asyncio
import json
import warnings
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal

from fastapi import FastAPI, HTTPException, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.middleware.trustedhost import TrustedHostMiddleware
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline

from .. import __version__
from ..annotations.schema import Document, Json
from ..engines.extractor import Extractor
from ..outputs.catalogue import catalogue
from ..outputs.filters import Filter, type_names
from . import bodies
from .batcher import Batcher
from .guards import Gate, Limits

_STATIC = Path(__file__).parent / "static"
_POLICY = "default-src 'self'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'"
_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
_REFUSALS: dict[int | str, Json] = {
    413: {"description": "Over a limit on size. `/health` gives the limits."},
    422: {"description": "A bad document or file. `detail` names it, and the cause."},
    503: {"description": "The queue is full. Try again."},
}
_INPUT = {
    "type": "object",
    "required": ["text"],
    "properties": {
        "text": {"type": "string"},
        "id": {},
        "date": {"type": "string", "format": "date", "description": "The day of publication."},
        "meta": {"type": "object"},
    },
    "example": {"id": "a", "date": "2024-05-09", "text": "昨日，青川汽车拟召回2万辆轿车。"},
}


def _takes(media_type: str, schema: Json) -> Json:
    """The routes read their own bodies, so that the limits come before any parsing."""
    return {"requestBody": {"required": True, "content": {media_type: {"schema": schema}}}}


def _json(value: object, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    # An id may hold half a surrogate pair, which only a JSON escape can carry.
    body = json.dumps(value, ensure_ascii=False).encode("utf-8", "backslashreplace")
    return Response(body, status, headers, "application/json")


def make_app(extractor: Extractor, limits: Limits, hosts: Sequence[str]) -> FastAPI:
    """`hosts` are the names by which clients may call the server."""
    batcher, gate, reading = Batcher(extractor), Gate(limits), asyncio.Lock()
    known_types = catalogue(extractor.nlp)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        with warnings.catch_warnings():
            bodies.keep_warnings_from_the_log()
            running = asyncio.create_task(batcher.run())
            yield
            running.cancel()

    app = FastAPIOffline(
        title="eventx",
        version=__version__,
        redoc_url=None,
        swagger_ui_parameters={"validatorUrl": None},
        telemetry={"auto_configure": False},
        lifespan=lifespan,
        exception_handlers={
            HTTPException: lambda _, e: _json({"detail": e.detail}, e.status_code, e.headers)
        },
    )
    # Otherwise another site could point its own name at the loopback, and read the answers.
    app.add_middleware(TrustedHostMiddleware, allowed_hosts=hosts, www_redirect=False)
    app.mount("/static", StaticFiles(directory=_STATIC))

    @app.get("/", include_in_schema=False)
    async def home() -> Response:
        return FileResponse(_STATIC / "index.html", headers={"Content-Security-Policy": _POLICY})

    @app.post(
        "/extract",
        response_model=Document | list[Document],
        responses=_REFUSALS,
        openapi_extra=_takes(
            "application/json", {"oneOf": [_INPUT, {"type": "array", "items": _INPUT}]}
        ),
    )
    async def extract(
        request: Request,
        format: Literal["json", "html", "xlsx"] = "json",
        types: Annotated[list[str] | None, Query(description="Keep only these types.")] = None,
        min_score: float = 0,
    ) -> Response:
        """The events, links and records of a document, or of each in a list."""
        async with gate.admit(request) as body:
            keep = Filter(
                type_names(name for given in types or () for name in given.split()), min_score
            )
            keep.require_among(row["type"] for row in known_types)
            given = bodies.parsed(body)
            documents = gate.bounded(bodies.documents_in(given))
            results = await batcher.results(documents, request.is_disconnected)
            if format == "json":
                return _json([*map(keep, results)] if isinstance(given, list) else keep(results[0]))
            if format == "html":
                page = await run_in_threadpool(bodies.as_page, map(keep, results))
                return Response(page, media_type="text/html")
            sheet = await run_in_threadpool(bodies.as_sheet, results, keep)
            saved = {"Content-Disposition": 'attachment; filename="events.xlsx"'}
            return Response(sheet, headers=saved, media_type=_XLSX)

    @app.post(
        "/read",
        responses=_REFUSALS,
        openapi_extra=_takes("application/octet-stream", {"type": "string", "format": "binary"}),
    )
    async def read(
        request: Request,
        name: str = "file",
        text_field: str | None = None,
        id_field: str | None = None,
        date_field: str | None = None,
        lines: bool = False,
        encoding: str | None = None,
    ) -> Response:
        """A file's `documents`, ready for `/extract`, and the `problems` met in reading it."""
        fields = {"text_field": text_field, "id_field": id_field, "date_field": date_field}
        options = fields | {"lines": lines, "encoding": encoding}
        # One at a time, as a small file may unpack to a great deal.
        async with gate.admit(request) as body, reading:
            return _json(await run_in_threadpool(bodies.read_file, body, name, gate, options))

    @app.get("/types")
    async def types() -> list[Json]:
        """The types of event and record that the pipeline finds, and their roles."""
        return known_types

    @app.get("/health")
    async def health() -> Json:
        """Answers however busy the model is. `queue` counts the requests in progress."""
        return {"status": "ok", "queue": gate.inside, "limits": asdict(limits)}

    return app
