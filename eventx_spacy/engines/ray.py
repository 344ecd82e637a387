"""Extract with Ray Data. Ray is imported late, as it reads its settings on import."""

import logging
import os
import pickle
import secrets
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from dataclasses import replace
from pathlib import Path
from typing import Any

from spacy.util import is_package

from ..documents.decoding import Located
from ..documents.reading import text_problem
from ..errors import EventxError, require_extra
from ..loading import READY
from ..outputs import parquet
from .extractor import Chunk, Extractor, Lines, chunks_of


class BatchExtractor:
    """For `Dataset.map_batches`: adds the columns `events`, `relations`, `records` and `error`.

    Pass the class, so that Ray makes one, and so loads the model once, in each worker. With
    `batch_format="pyarrow"`, Ray leaves the types of the other columns as they are.
    """

    def __init__(
        self,
        model: str = READY,
        *,
        column: str = "text",
        exclude: Sequence[str] = (),
        enable: Sequence[str] = (),
        gpu_id: int = -1,
    ) -> None:
        self.extractor, self.column = Extractor(model, exclude, gpu_id, enable), column
        self.longest = self.extractor.nlp.max_length

    def __call__(self, batch: Any) -> Any:
        from ray.data.block import BlockAccessor

        table = BlockAccessor.for_block(BlockAccessor.batch_to_block(batch)).to_arrow()
        if self.column not in table.column_names:
            raise EventxError(f"No column is called {self.column!r}: {table.column_names}")
        fields = parquet.result_schema(with_error=True)
        if taken := sorted(set(fields.names) & set(table.column_names)):
            raise EventxError(f"The results would replace the columns {taken}. Rename them.")
        texts = table[self.column].to_pylist()
        rows: list[Any] = [{"error": text_problem(text, self.longest)} for text in texts]
        good = (
            Located("the pipeline failed", {"id": i, "text": text})
            for i, text in enumerate(texts)
            if not rows[i]["error"]
        )
        for chunk in chunks_of(good):
            for (_, data), result in zip(chunk, self.extractor.results(chunk), strict=True):
                failed = isinstance(result, EventxError)
                rows[data["id"]] = {"error": str(result)} if failed else result
        found = table.from_pylist(rows, schema=fields)
        for field in fields:
            table = table.append_column(field, found[field.name])
        return table


class _Worker:
    """A row is a whole chunk: ids can be any JSON, which no column can hold."""

    def __init__(self, extractor: Extractor) -> None:
        self.extractor = extractor

    def __call__(self, batch: Any) -> Any:
        chunks = map(pickle.loads, batch["chunk"].to_pylist())
        return batch.from_pydict({"lines": [pickle.dumps(self.extractor.lines(c)) for c in chunks]})


def private_settings() -> dict[str, str]:
    """The environment for a Ray that neither hears from the network nor speaks to it."""
    return {
        # Whoever can reach Ray can run code in it. Despite its name, this keeps it on the loopback.
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
        "RAY_AUTH_MODE": "token",
        "RAY_AUTH_TOKEN": secrets.token_hex(),
        "RAY_USAGE_STATS_ENABLED": "0",
        # Even then, Ray asks the cloud's metadata service who hosts it. With a proxy that has no
        # host, that request fails before it is sent.
        "http_proxy": "http://",
        "no_proxy": "localhost,127.0.0.1",
    }


@contextmanager
def _connected(address: str | None) -> Iterator[Any]:
    if address is None:
        os.environ |= private_settings()
    elif address.startswith("ray://"):
        raise EventxError(
            "Ray Data does not work through ray://. Run this on a node of the cluster, with "
            "--address auto or HOST:PORT."
        )
    import ray

    # Ray prints to standard output, which is for results.
    with redirect_stdout(sys.stderr):
        try:
            ray.init(
                address or "local",
                include_dashboard=False,
                logging_level=logging.ERROR,
                log_to_driver=False,
            )
            yield ray
        except (ray.exceptions.RayError, ConnectionError) as error:
            reason = str(getattr(error, "cause", None) or error).strip().splitlines()[-1]
            raise EventxError(f"Ray stopped: {reason}") from None
        finally:
            ray.shutdown()


def on_ray(
    extractor: Extractor, chunks: Iterable[Chunk], workers: int | None, address: str | None
) -> Iterator[Lines]:
    """The text travels through Ray's object store, so only this machine needs the files."""
    require_extra("ray", "ray")
    if not is_package(extractor.model):
        extractor = replace(extractor, model=str(Path(extractor.model).resolve()))
    with _connected(address) as ray:
        import pyarrow
        from ray import data

        logging.getLogger("ray.data").setLevel(logging.ERROR)
        context = data.DataContext.get_current()
        context.execution_options.preserve_order = True
        context.enable_progress_bars = context.print_on_execution_start = False
        blocks = [
            ray.put(pyarrow.table({"chunk": [pickle.dumps(chunk)]})) for chunk in chunks if chunk
        ]
        if not blocks:
            return
        cores = max(int(ray.cluster_resources().get("CPU", 0)), 1)
        results: Any = data.from_arrow_refs(blocks).map_batches(
            _Worker,
            fn_constructor_args=[extractor],
            batch_format="pyarrow",
            compute=data.ActorPoolStrategy(size=min(workers or cores, cores, len(blocks))),
            num_cpus=1,
        )
        for batch in results.iter_batches(batch_size=None, batch_format="pyarrow"):
            yield from map(pickle.loads, batch["lines"].to_pylist())
