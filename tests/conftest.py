import io
import sys
from functools import cache
from typing import NamedTuple

import pytest
import spacy
from hypothesis import settings

from eventx_spacy.cli import main

from .samples import TABLE

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def trained():
    """A pipeline with one component, overfitted to its samples. Tests must not change it."""
    return cache(lambda component: component.overfit())


@pytest.fixture(scope="session")
def ready():
    return spacy.load("zh_eventx")


@pytest.fixture(scope="session")
def zh():
    return spacy.blank("zh")


class Result(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def eventx(monkeypatch, capsys):
    """Run the command in this process. Anything that would show a traceback is raised."""

    def run(*arguments, stdin=b""):
        monkeypatch.setattr(sys, "argv", ["eventx", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        with pytest.raises(SystemExit) as stop:
            main()
        out, err = capsys.readouterr()
        code = stop.value.code
        return Result(1, out, err + code) if isinstance(code, str) else Result(code, out, err)

    return run


@pytest.fixture(scope="session")
def model(trained, tmp_path_factory):
    path = tmp_path_factory.mktemp("model")
    trained(TABLE).to_disk(path)
    return path


@pytest.fixture
def extract(eventx, model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *arguments, **options: eventx("extract", "--model", model, *arguments, **options)
