"""Write the training texts of the Chinese temporal dependency corpus as unlabelled JSON Lines."""

from pathlib import Path

import srsly
import typer


def main(folder: Path, output: Path) -> None:
    documents = []
    for path in sorted(folder.glob("*.train.txt")):
        for article in path.read_text(encoding="utf-8").split("filename:")[1:]:
            id_, *lines = article.splitlines()
            text = "\n\n".join(line.replace(" ", "") for line in lines if line.strip())
            documents.append({"id": id_.strip(), "text": text})
    srsly.write_jsonl(output, documents)


if __name__ == "__main__":
    typer.run(main)
