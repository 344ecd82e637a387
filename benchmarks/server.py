"""`eventx serve` under many clients, each sending a document at a time, against `nlp.pipe`.

The clients run on the server's machine. Linux only.
"""

import json
import re
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from itertools import islice
from pathlib import Path

import spacy
import typer
from common import memory

from eventx_spacy import from_dict, read, to_dict
from eventx_spacy.annotations.schema import Json
from eventx_spacy.engines.extractor import as_input


def without_scores(data: Json) -> tuple[Json, list[float]]:
    scores: list[float] = []
    return json.loads(json.dumps(data), parse_float=lambda s: scores.append(float(s))), scores


def main(
    documents: Path, count: int = 500, rounds: int = 5, clients: int = 16, model: str = "zh_eventx"
) -> None:
    """Each round takes the next `count` documents, so that no text is met twice."""
    nlp, unread, own = spacy.load(model), map(as_input, read(documents)), threading.local()
    nlp("预热。")
    command = [sys.executable, "-m", "eventx_spacy", "serve", "--model", model, "--port", "0"]

    def post(data: Json) -> Json:
        own.connection.request("POST", "/extract", json.dumps(data))
        return json.load(own.connection.getresponse())

    def connect() -> None:
        own.connection = HTTPConnection("127.0.0.1", port)

    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            port = int(re.search(r"http://.*:(\d+)", server.stderr.readline())[1])
            while rounds and (batch := list(islice(unread, count))):
                start, rounds = time.perf_counter(), rounds - 1
                piped = list(map(to_dict, nlp.pipe(from_dict(nlp, data) for data in batch)))
                middle = time.perf_counter()
                with ThreadPoolExecutor(clients, initializer=connect) as pool:
                    served = list(pool.map(post, batch))
                alone, serving = middle - start, time.perf_counter() - middle
                pairs = zip(map(without_scores, piped), map(without_scores, served), strict=True)
                gaps = [
                    max((abs(x - y) for x, y in zip(a[1], b[1], strict=True)), default=0)
                    for a, b in pairs
                    if a[0] == b[0]
                ]
                size = sum(len(data["text"]) for data in batch)
                print(
                    f"characters a second: pipe {size / alone:,.0f}, server {size / serving:,.0f} "
                    f"({alone / serving:.0%}); the same: {len(gaps)} of {len(batch)}, scores "
                    f"within {max(gaps, default=0):.0e}; {memory('VmRSS', server.pid):.0f} MB",
                    flush=True,
                )
        finally:
            server.terminate()


if __name__ == "__main__":
    typer.run(main)
