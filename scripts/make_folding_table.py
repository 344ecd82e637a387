"""Write the traditional-to-simplified character table from OpenCC (`pip install opencc`).

Trained pipelines depend on this table, so a changed one needs a new file and new architectures.
"""

import itertools
import json
from pathlib import Path

import opencc
import typer


def is_simplified(char: str) -> bool:
    return bool(char.encode("gb2312", errors="ignore"))


def main(output: Path) -> None:
    standard, *regional = (opencc.OpenCC(name) for name in ("t2s", "tw2s", "hk2s"))
    table = {}
    for char in map(chr, itertools.chain(range(0x3400, 0xA000), range(0x20000, 0x2FA20))):
        # The regional tables also rewrite good simplified characters, such as 么.
        for converter in [standard] if is_simplified(char) else [standard, *regional]:
            if (simple := converter.convert(char)) != char:
                table[char] = simple
                break
    table = {char: table.get(simple, simple) for char, simple in table.items()}
    output.write_text(json.dumps(table, ensure_ascii=False) + "\n", encoding="utf-8")


if __name__ == "__main__":
    typer.run(main)
