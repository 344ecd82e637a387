"""The `eventx` command."""

import gc
import os
import sys
import warnings
from importlib import import_module
from io import TextIOWrapper
from typing import Any

import typer

from ..errors import EventxError
from .common import tell

# Each command's module, and what it does. Most import spaCy and torch, which takes seconds.
COMMANDS = {
    "extract": (
        "extract",
        "Find events, links and records. With --output, the same command resumes.",
    ),
    "show": ("present", "Print the events, causal chains and records of some texts as tables."),
    "render": ("present", "Write one self-contained HTML page of events, chains and records."),
    "serve": (
        "serve",
        "Answer over HTTP, with a page for people at / and the API's docs at /docs.",
    ),
    "types": (
        "types",
        "List the types of event and record that a pipeline finds, and their roles.",
    ),
    "convert": (
        "convert",
        "Make training data from a corpus, an export or a sheet; or tasks to correct.",
    ),
    "check": (
        "check",
        "Count a corpus's labels, and find what would spoil training. Only errors fail.",
    ),
    "train": (
        "train",
        "Train the components that the corpus has labels for. Run it again to resume.",
    ),
    "evaluate": ("evaluate", "Score a pipeline against gold data."),
    "package": (
        "package",
        "Build a wheel of a pipeline. Unlike `spacy package`, it needs no network.",
    ),
    "train-component": ("train", "Like `spacy train`, with the same overrides, but it resumes."),
}


def _app(chosen: str | None) -> typer.Typer:
    """Only the chosen command is imported. The others are there to be listed."""
    app = typer.Typer(
        help="Extract events from text, and train your own extractor.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
    )
    for name, (module, about) in COMMANDS.items():
        home = import_module(f".{module}", __name__) if name == chosen else None
        extra = dict.fromkeys(
            ("allow_extra_args", "ignore_unknown_options"), name == "train-component"
        )
        command = getattr(home, name.replace("-", "_")) if home else lambda: None
        app.command(name, help=about, context_settings=extra)(command)
    if chosen in COMMANDS and chosen != "types":
        import_module("..annotations.extensions", __name__).register()
    return app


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
            _app(next((word for word in sys.argv[1:] if word in COMMANDS), None))(
                prog_name="eventx"
            )
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would complain again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except (EventxError, OSError) as error:
        sys.exit(f"Error: {error}")
