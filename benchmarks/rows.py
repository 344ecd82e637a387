"""Rows and spreadsheets. Each command reads the JSON Lines that `eventx extract` wrote."""

import json
import random
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import openpyxl
import typer
from common import in_new_process, memory

from eventx_spacy import to_rows
from eventx_spacy.corpora.source import Json
from eventx_spacy.outputs.tables import write_xlsx

app = typer.Typer(help=__doc__)


def lines(path: Path) -> Iterator[Json]:
    with path.open("rb") as file:
        yield from map(json.loads, file)


@app.command()
def buybacks(results: Path, gold: Path) -> None:
    """Notices with a row of a buy-back that happened, and no more rows than gold records."""
    with TemporaryDirectory() as folder:
        write_xlsx(path := Path(folder) / "rows.xlsx", partial(lines, results))
        header, *cells = openpyxl.load_workbook(path).active.values
    rows = (dict(zip(header, row, strict=True)) for row in cells)
    found = Counter(
        Path(r["文档"]).name for r in rows if (r["类型"], r["状态"]) == ("回购", "已发生")
    )
    wanted = {data["id"]: len(data["records"]) for data in lines(gold)}
    wrong = {name: found[name] for name, most in wanted.items() if not 1 <= found[name] <= most}
    print(f"Right in {len(wanted) - len(wrong)} of {len(wanted)}. Rows in the others: {wrong}")


@app.command()
def merges(results: Path, count: int = 50, seed: int = 0) -> None:
    """Print rows that took an earlier document's id, each under the first, to be judged."""
    groups = defaultdict(list)
    for row in to_rows(lines(results)):
        groups[row["事件编号"]].append(row)
    shared = [rows for rows in groups.values() if len(rows) > 1]
    print(f"{sum(map(len, groups.values())):,} rows; {len(shared)} ids are shared by", end=" ")
    print(f"{sum(map(len, shared))} rows")
    chance, columns = random.Random(seed), ("类型", "主体", "客体", "相关方", "开始日期", "原句")
    # One for each id, or a story that a hundred papers carried would be most of the sample.
    for number, rows in enumerate(chance.sample(shared, min(count, len(shared))), 1):
        for row in (rows[0], chance.choice(rows[1:])):
            print(number, *(row[name] or "" for name in columns), sep="|")


def _copies(results: Path, count: int) -> Iterator[Json]:
    """Each round has parties of its own, so that the ids grow as they would with new texts."""
    originals = results.read_bytes().splitlines()
    for number, line in enumerate(islice(cycle(originals), count)):
        data = json.loads(line) | {"id": number}
        for event in data["events"]:
            for value in (a["value"] for a in event["arguments"] if "name" in a.get("value", ())):
                value["name"] = f"{number // len(originals):04}{value['name']}"
        yield data


def _write(results: Path, count: int) -> tuple[float, float]:
    before, start = memory("VmRSS"), time.process_time()
    with TemporaryDirectory() as folder:
        write_xlsx(Path(folder) / "rows.xlsx", partial(_copies, results, count))
    return time.process_time() - start, memory("VmHWM") - before


@app.command()
def scale(results: Path, count: int = 100_000) -> None:
    """Processor time and added memory for XLSX, at a tenth of `count` documents and at all."""
    for size in (count // 10, count):
        seconds, added = in_new_process(_write, results, size)
        print(f"{size:,} documents: {seconds:.1f} s, {added:.0f} MB more", flush=True)


if __name__ == "__main__":
    app()
