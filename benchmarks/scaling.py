"""Time and peak memory for a document, and for one ten times as long. Two threads; Linux only."""

import time
from pathlib import Path

import spacy
import torch
import typer
from common import corpus, in_new_process, memory

from eventx_spacy import from_dict
from eventx_spacy.annotations.validate import Json


def measure(model: str, only: list[str], data: Json, warm_up: Json) -> tuple[float, float, float]:
    """Seconds, and the peak megabytes that the document adds and that the process holds."""
    torch.set_num_threads(2)
    nlp = spacy.load(model, enable=only)
    nlp(from_dict(nlp, warm_up))
    doc = from_dict(nlp, data)
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before, start = memory("VmRSS"), time.perf_counter()
    nlp(doc)
    return time.perf_counter() - start, memory("VmHWM") - before, memory("VmHWM")


def with_events(documents: list[Json], count: int) -> Json:
    text, events = "", []
    while len(events) < count:
        for data in documents:
            for event in data["events"][: count - len(events)]:
                trigger = {edge: event["trigger"][edge] + len(text) for edge in ("start", "end")}
                events.append({"type": event["type"], "trigger": trigger})
            text += data["text"]
            if len(events) == count:
                break
    return {"text": text, "events": events}


def main(corpora: Path, model: str = "zh_eventx") -> None:
    news = corpus(corpora, "cec", "dev")
    notices = "\n".join(data["text"] for data in corpus(corpora, "chfinann", "dev"))
    by_length = [{"text": notices[:size]} for size in (1_000, 10_000, 100_000)]
    cases = {
        "Links, 500 and 5,000 events": (
            ["temporal_linker", "causal_tagger"],
            [with_events(news, n) for n in (50, 500, 5000)],
        ),
        "Records, 10,000 and 100,000 characters": (["record_decoder"], by_length),
        "Whole pipeline, 10,000 and 100,000 characters": ([], by_length),
    }
    for title, (only, (warm_up, *documents)) in cases.items():
        results = (in_new_process(measure, model, only, data, warm_up) for data in documents)
        (short, small, _), (long, large, peak) = results
        print(f"{title}: {long / short:.1f}× the time ({long:.1f} s), ", end="")
        print(
            f"{large / small:.1f}× the added memory ({large:.0f} MB), peak {peak:.0f} MB",
            flush=True,
        )


if __name__ == "__main__":
    typer.run(main)
