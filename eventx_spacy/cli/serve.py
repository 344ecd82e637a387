"""`eventx serve`."""

import gc
import socket
from ipaddress import ip_address
from typing import Annotated

import typer

from ..errors import EventxError
from ..loading import READY
from .common import Define, Enable, Examples, Exclude, GpuId, Model, tell
from .inputs import extractor_of


def serve(
    model: Model = READY,
    host: Annotated[
        str, typer.Option(help="The address to listen on. There is no password, and no TLS.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    allow_host: Annotated[
        list[str] | None, typer.Option(help="A further name by which clients may call the server.")
    ] = None,
    max_bytes: Annotated[int, typer.Option(min=1, help="Of a request's body.")] = 20_000_000,
    max_characters: Annotated[int, typer.Option(min=1, help="Of a request's texts.")] = 500_000,
    max_documents: Annotated[int, typer.Option(min=1, help="Of a request.")] = 5_000,
    max_queue: Annotated[int, typer.Option(min=1, help="Requests in progress at once.")] = 64,
    exclude: Exclude = None,
    enable: Enable = None,
    define: Define = None,
    examples: Examples = None,
    gpu_id: GpuId = -1,
) -> None:
    import uvicorn

    from ..server.app import make_app
    from ..server.guards import Limits

    family, name = (socket.AF_INET6, f"[{host}]") if ":" in host else (socket.AF_INET, host)
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise EventxError(f"cannot listen on {name}:{port}: {error.strerror}") from None
    with listener:
        # Otherwise the end of each answer waits 40 ms for an acknowledgement of its head.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        address, port = listener.getsockname()[:2]
        is_local = ip_address(address).is_loopback
        hosts = [name, "localhost", "127.0.0.1", "[::1]", *(allow_host or ())]
        extractor = extractor_of(model, exclude, enable, define, examples, gpu_id=gpu_id)
        limits = Limits(max_bytes, max_characters, max_documents, max_queue)
        app = make_app(extractor, limits, hosts if is_local or allow_host else ["*"])
        gc.freeze()
        if not is_local:
            tell("Warning: anyone who can reach this address can use the server.")
        tell(f"Serving on http://{name}:{port}. Stop with Ctrl+C.")
        # The log of requests would hold the names of files.
        uvicorn.Server(uvicorn.Config(app, access_log=False, log_level="warning")).run([listener])
