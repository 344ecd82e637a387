"""The `eventx` command."""

import gc
import os
import sys
import warnings
from io import TextIOWrapper
from typing import Any

import typer

from ..errors import EventxError
from .check import check
from .common import tell
from .convert import convert
from .evaluate import evaluate
from .extract import extract
from .package import package
from .present import render, show
from .serve import serve
from .train import train, train_component
from .types import types

app = typer.Typer(
    help="Extract events from text, and train your own extractor.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (extract, show, render, serve, types, convert, check, train, evaluate, package):
    app.command()(command)
app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})(
    train_component
)


def _plain_warning(message: Warning | str, *args: Any, **kwargs: Any) -> None:
    tell(f"Warning: {message}")


def main() -> None:
    # A corpus is millions of small objects, and by default they are all walked again and again.
    gc.set_threshold(50_000)
    if isinstance(sys.stdout, TextIOWrapper):
        # A Windows console's encoding lacks emoji and rare characters.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with warnings.catch_warnings():
            warnings.showwarning = _plain_warning
            app(prog_name="eventx")
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would complain again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except (EventxError, OSError) as error:
        sys.exit(f"Error: {error}")
