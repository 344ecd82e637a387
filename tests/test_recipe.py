"""The recipe that makes the weights of zh_eventx."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import spacy
import srsly
from weasel.util import load_project_config

from . import stand_ins
from .samples import ROOT
from .test_transformer import make_bert

PROJECT = ROOT / "pipelines/zh_eventx"


@pytest.mark.parametrize("workflow", ["all", "news"])
def test_each_step_of_the_recipe_has_what_it_needs(workflow):
    project = load_project_config(PROJECT)
    steps = {step["name"]: step for step in project["commands"]}
    made = {"assets", project["vars"]["corpora"]} - ({"corpora"} if workflow == "all" else set())

    def is_there(path):
        is_made = any(path == output or path.startswith(f"{output}/") for output in made)
        return is_made or (
            not path.startswith(("corpus/", "training/")) and (PROJECT / path).exists()
        )

    for step in map(steps.get, project["workflows"][workflow]):
        assert [path for path in step["deps"] if not is_there(path)] == []
        made |= set(step["outputs"])
        named = " ".join(step["script"])
        named += "".join(
            (PROJECT / c).read_text("utf-8") for c in re.findall(r"configs/\S+", named)
        )
        paths = re.findall(r"(?<!by )(?:scripts|training)/\w+(?:\.py|\.npz)?", named)
        assert [p for p in paths if not is_there(p) and f"{p}/model" not in made] == []
    assert "zh_eventx/model" in made


@pytest.mark.slow
@pytest.mark.timeout(2400)
def test_it_runs_whole_on_stand_ins(ready, tmp_path):
    project = tmp_path / "project"
    for name in ("configs", "labels", "scripts", "splits"):
        shutil.copytree(PROJECT / name, project / name)
    stand_ins.write(project)
    recipe = srsly.read_yaml(PROJECT / "project.yml")
    recipe["vars"] |= {
        "overrides": "--training.max_steps=2 --training.batcher.size=600",
        "distil": "--teacher-minutes 0.03 --student-minutes 0.03 --size 2000",
        "notices": 30,
        "bert": make_bert(tmp_path / "bert")["name"],
    }
    srsly.write_yaml(project / "project.yml", recipe)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    command = [sys.executable, "-m", "spacy", "project", "run", "all"]
    subprocess.run(command, cwd=project, env=os.environ | {"PATH": path}, check=True)

    nlp = spacy.load(project / "zh_eventx/model")
    assert (nlp.component_names, nlp.disabled) == (ready.component_names, ready.disabled)
    assert nlp.get_pipe("finance_events").labels == ("收购",)
    (own,), (shipped,) = (
        {path.name for path in (one.path / "shared_encoders").iterdir()} for one in (nlp, ready)
    )
    assert own != shipped
    figures = json.loads((project / "training/figures/fewfc.json").read_bytes())
    assert figures["trigger"]["gold"] == len(stand_ins.NAMES)
    assert "|" in (project / "training/figures/types.md").read_text("utf-8")
