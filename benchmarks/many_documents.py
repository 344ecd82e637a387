"""`eventx extract` as a user runs it: memory against the number of documents, and two processes.

Times include starting the command and loading the model. Linux only.
"""

import os
import re
import subprocess
import sys
import time
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import typer
from common import corpus, memory

from eventx_spacy.files import write_json_lines


def extract(texts: list[str], count: int, *options: str) -> tuple[float, float]:
    """Seconds and peak megabytes for `count` documents, with one thread a process."""
    with TemporaryDirectory() as folder:
        documents = ({"id": i, "text": text} for i, text in enumerate(islice(cycle(texts), count)))
        write_json_lines(Path(folder) / "in.jsonl", documents)
        files = [f"{folder}/in.jsonl", "--output", f"{folder}/out.jsonl"]
        environment = os.environ | dict.fromkeys(["OMP_NUM_THREADS", "MKL_NUM_THREADS"], "1")
        start, peak = time.perf_counter(), 0.0
        command = [sys.executable, "-m", "eventx_spacy", "extract", *files, *options]
        with subprocess.Popen(command, env=environment) as run:
            while run.poll() is None:
                peak = max(peak, memory("VmHWM", run.pid))
                time.sleep(0.1)
        assert run.returncode == 0
        return time.perf_counter() - start, peak


def main(
    corpora: Path, model: str = "zh_eventx", short: bool = True, processes: bool = True
) -> None:
    sentences = [data["text"] for data in corpus(corpora, "fewfc", "train")]
    if short:
        clauses = [clause for text in sentences for clause in re.findall("[^,]+,?", text)]
        for count in (10_000, 100_000):
            seconds, peak = extract(clauses, count, "--model", model)
            print(f"{count:,} clauses: peak {peak:.0f} MB, {seconds:.0f} s", flush=True)
    if processes:
        one, two = (extract(sentences, 4_000, "--model", model, "--processes", n)[0] for n in "12")
        print(f"4,000 sentences: one process {one:.0f} s, two {two:.0f} s: {one / two:.2f}×")


if __name__ == "__main__":
    typer.run(main)
