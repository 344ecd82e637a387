"""Install outside the checkout, with no network. The dependencies are this environment's."""

import json
import os
import subprocess
import sys

import pytest

from .samples import ROOT

pytestmark = pytest.mark.slow

PIP = [sys.executable, "-m", "pip", "-q"]
OFFLINE = ["--no-index", "--no-deps", "--no-build-isolation"]
SCRIPT = """
import json, socket, spacy, eventx_spacy, zh_eventx
socket.socket.connect = None
doc = spacy.load("zh_eventx")("青川实业将1200万股质押给远航证券。")
assert "eventx" in eventx_spacy.render(doc)
print(json.dumps([eventx_spacy.__file__, zh_eventx.__file__, [e.type for e in doc._.events]]))
"""


@pytest.mark.parametrize("how", ["wheels", "git"])
def test_the_last_commit_installs_and_extracts(how, tmp_path):
    url = f"git+{ROOT.as_uri()}"
    sources = [url, f"{url}#subdirectory=pipelines/zh_eventx"]
    if how == "wheels":
        subprocess.run([*PIP, "wheel", *OFFLINE, "-w", tmp_path, *sources], check=True)
        sources = list(tmp_path.glob("*.whl"))
    site = tmp_path / "site"
    subprocess.run([*PIP, "install", *OFFLINE, "--target", site, *sources], check=True)
    environment = os.environ | {"PYTHONPATH": str(site)}
    *files, types = json.loads(
        subprocess.check_output([sys.executable, "-c", SCRIPT], cwd=tmp_path, env=environment)
    )
    assert all(file.startswith(str(site)) for file in files)
    assert "质押" in types
