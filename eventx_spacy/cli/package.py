"""`eventx package`."""

import re
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer
from build import ProjectBuilder
from pyproject_hooks import quiet_subprocess_runner
from spacy.cli.package import package as spacy_package
from spacy.util import load_meta

from ..errors import EventxError
from ..loading import READY
from .common import tell


def package(
    model: Annotated[Path, typer.Argument(help="A trained pipeline's folder.")],
    name: Annotated[str, typer.Option(help="The wheel is called <language>_<name>.")] = "my_events",
    version: str = "0.1.0",
    output: Annotated[Path, typer.Option(help="The folder for the wheel.")] = Path("packages"),
) -> None:
    if not (model / "meta.json").is_file():
        raise EventxError(f"{model}: not a pipeline's folder")
    if not re.fullmatch(r"[a-z0-9_]+", name) or not re.fullmatch(r"\d+(\.\d+)*", version):
        raise EventxError("--name takes a-z, 0-9 and _, and --version numbers such as 0.1.0")
    installed_as = f"{load_meta(model / 'meta.json')['lang']}_{name}"
    if installed_as == READY:
        raise EventxError(f"Installing this would replace {READY}. Choose another --name.")
    with TemporaryDirectory() as folder:
        spacy_package(
            model, Path(folder), name=name, version=version, create_sdist=False, create_wheel=False
        )
        (source,) = Path(folder).iterdir()
        wheel = ProjectBuilder(source, runner=quiet_subprocess_runner).build(
            "wheel", output.resolve()
        )
    tell(f'Built {wheel}\nInstall it with pip, then: spacy.load("{installed_as}")')
