"""A real local Ray. It runs in other processes, because Ray reads its settings on import."""

import json
import os
import subprocess
import sys
import time
from contextlib import suppress
from ipaddress import ip_address

import psutil
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from eventx_spacy.engines.ray import private_settings
from eventx_spacy.files import write_json_lines

from .samples import OVERLAPS, without_nulls

pytestmark = pytest.mark.slow

DOCUMENTS = [{"id": i, "text": OVERLAPS[i % 3]["text"] * 10} for i in range(2500)]
EXTRACT = [sys.executable, "-m", "eventx_spacy", "extract"]


def python(script, *arguments):
    command = [sys.executable, "-c", script, *map(str, arguments)]
    return subprocess.check_output(command, env=os.environ | private_settings(), text=True)


def test_a_killed_worker_loses_and_repeats_nothing(extract, model, tmp_path):
    pq.write_table(pa.Table.from_pylist(DOCUMENTS), "in.parquet")
    options = ["--model", model, "--engine", "ray", "--output", "out.jsonl"]
    run = subprocess.Popen([*EXTRACT, "in.parquet", *options], stdout=subprocess.PIPE)
    while not any(path.stat().st_size for path in tmp_path.glob("*.partial")):
        assert run.poll() is None
        time.sleep(0.02)
    workers, addresses = [], []
    for child in psutil.Process(run.pid).children(recursive=True):
        with suppress(psutil.Error):
            workers += [child] if "MapWorker" in "".join(child.cmdline()) else []
            addresses += [ip_address(c.laddr.ip) for c in child.net_connections("tcp")]
    for worker in workers:
        worker.kill()
    assert (run.communicate()[0], run.returncode) == (b"", 0)
    assert workers and addresses
    assert all((getattr(a, "ipv4_mapped", None) or a).is_loopback for a in addresses)
    assert (tmp_path / "out.jsonl").read_text("utf-8") == extract("in.parquet").out


def test_a_local_ray_asks_no_metadata_service():
    script = """
import socket
from unittest.mock import Mock
from ray._common.usage.usage_lib import get_cloud_from_metadata_requests
socket.getaddrinfo = socket.socket.connect = tried = Mock(side_effect=OSError)
get_cloud_from_metadata_requests()
print(tried.call_count)
"""
    assert python(script).split()[-1] == "0"


def test_a_cluster_by_its_address_and_the_callable(extract, model, tmp_path):
    documents = [*DOCUMENTS[:30], {"id": 30, "text": None}]
    write_json_lines(tmp_path / "in.jsonl", documents)
    script = """
import json, subprocess, sys, ray
from eventx_spacy.engines.ray import BatchExtractor
address = ray.init("local", num_cpus=2, include_dashboard=False).address_info["gcs_address"]
command = [sys.executable, "-m", "eventx_spacy", "extract", "in.jsonl", "--model", sys.argv[1]]
run = subprocess.run([*command, "--engine", "ray", "--address", address], capture_output=True)
documents = [json.loads(line) for line in open("in.jsonl", "rb")]
rows = ray.data.from_items(documents, override_num_blocks=3).map_batches(
    BatchExtractor, fn_constructor_args=[sys.argv[1]], compute=ray.data.ActorPoolStrategy(size=1)
).take_all()
json.dump([run.returncode, run.stdout.decode(), rows], open("found.json", "w"))
"""
    python(script, model)
    status, lines, rows = json.loads((tmp_path / "found.json").read_bytes())
    assert (status, lines) == extract("in.jsonl")[:2]
    *good, bad = sorted(rows, key=lambda row: row["id"])
    assert without_nulls(good) == without_nulls(list(map(json.loads, lines.splitlines())))
    assert bad["events"] is None and "missing" in bad["error"]


def test_ray_client_addresses_are_refused(extract):
    result = extract("-", "--engine", "ray", "--address", "ray://localhost:10001", stdin=b"a")
    assert result.status == 1 and "--address auto" in result.err
