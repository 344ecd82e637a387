"""Write the configs that a variants.yml describes, beside it, from configs/template.cfg."""

from collections.abc import Iterator
from copy import deepcopy
from pathlib import Path
from typing import Any

import srsly
import typer
from spacy.util import load_config

CONFIGS = Path(__file__).resolve().parent.parent / "configs"
HEADER = "# Written by scripts/make_configs.py. Copy it to make your own.\n\n"


def change(section: dict, key: str, value: Any) -> None:
    """A section is merged into the one that is there, unless it names another function."""
    key, _, rest = key.partition(".")
    if rest:
        return change(section.setdefault(key, {}), rest, value)
    old = section.get(key)
    if not (isinstance(value, dict) and isinstance(old, dict)) or any("@" in k for k in value):
        section[key] = deepcopy(value)
        return
    for inner, item in value.items():
        change(old, inner, item)


def configs(variants: Path) -> Iterator[tuple[Path, str]]:
    own = srsly.read_yaml(variants)
    named = srsly.read_yaml(CONFIGS / "variants.yml")["changes"] | own["changes"]
    for name, steps in own["files"].items():
        config = load_config(CONFIGS / "template.cfg", interpolate=False)
        for step in steps:
            for key, value in (named[step] if isinstance(step, str) else step).items():
                for component in list(config["components"]) if "*" in key else [""]:
                    change(config, key.replace("*", component), value)
        config["nlp"]["pipeline"] = list(config["components"])
        yield variants.parent / f"{name}.cfg", f"{HEADER}{config.to_str(interpolate=False)}\n"


def main(variants: list[Path]) -> None:
    for path, text in (written for file in variants for written in configs(file)):
        path.parent.mkdir(exist_ok=True)
        path.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    typer.run(main)
