"""A document's records as rows: their status, and which of them tell the same shares again."""

import re
from collections import Counter, defaultdict

from ..text.folding import fold
from .tellings import FIGURES, Happening, compare

NEAR = 64  # happenings of its type that each is compared with, so that cost is linear
_RUNNING = re.compile("(累计|合计|总共|截[至止]).*回购(?!专用)")
_DONE = re.compile("完毕|完成|结果|进展|届满")
_SUMMED = re.compile("[累合共总]计|总共|共[增减质冻]")


def figures_of(one: Happening) -> set[tuple[str, str, object]]:
    return {(one.type, said.role, said.number or said.key) for said in one.of(*FIGURES)}


def _words_of(one: Happening) -> set[tuple[str, str, object]]:
    return {(one.type, said.role, said.key) for said in one.of(*FIGURES)}


def size_of(one: Happening) -> float:
    return max((said.number or 0 for said in one.of("Quantity") if said.unit != "%"), default=0)


class Sums:
    """What several records of a type add up to, in all and for each party."""

    def __init__(self, records: list[Happening]) -> None:
        groups = defaultdict(list)
        for record in records:
            for party in (None, *(said.key for said in record.of("Subject"))):
                groups[record.type, party].append(record)
        self._groups = {
            (kind, sum(map(size_of, group))): group
            for (kind, _), group in groups.items()
            if sum(map(bool, map(size_of, group))) > 1
        }

    def part_of(self, total: Happening) -> Happening | None:
        """One of the records that it sums. Another party's figure may equal their sum by chance."""
        group = self._groups.get((total.type, size_of(total)), [])[:NEAR]
        return next((r for r in group if compare(total.said, r.said).get("Subject", True)), None)


def _figure_start(record: Happening) -> int:
    return next((said.start for said in record.of(*FIGURES) if said.start), 0)


def _lead_in(record: Happening, text: str) -> str:
    at = _figure_start(record)
    return re.split("[。:;]", fold(text[max(at - 150, 0) : at]))[-1]


def _is_in_table(record: Happening, text: str) -> bool:
    at = _figure_start(record)
    line = text[max(at - 150, 0) : at].rpartition("\n")[2] + text[at : at + 50].partition("\n")[0]
    return bool(re.search("[\t|]", line))


def mark_statuses(records: list[Happening], events: list[Happening], text: str) -> None:
    """A record has no status. It is planned or denied if the events that give its figures all are.

    A type's only record is also denied by its party's event, if no other is of that type.
    """
    counts = Counter(one.type for one in records + events)
    denials = {event.type: event for event in events if event.status == "negated"}
    statuses = defaultdict(set)
    for event in events:
        for figure in figures_of(event) | _words_of(event):
            statuses[figure].add(event.status)
    is_outcome = _DONE.search(fold(text[:200]))
    for record in records:
        # A plan that was carried out in full has its ceiling again, in other words.
        is_done = is_outcome or _is_in_table(record, text)
        figures = _words_of(record) if is_done else figures_of(record)
        told_as = {status for figure in figures for status in statuses[figure]}
        denial = denials.get(record.type) if counts[record.type] == 2 else None
        if len(told_as) == 1:
            record.status = told_as.pop() or record.status
        elif denial and compare(denial.said, record.said).get("Subject"):
            record.status = denial.status


def _buy_backs(records: list[Happening], text: str) -> list[Happening]:
    """The records, but those that a running total includes, such as the first day's purchase."""

    def includes(total: Happening, step: Happening) -> bool:
        same, told = compare(total.said, step.said), _lead_in(step, text)
        runs = bool(_RUNNING.search(_lead_in(total, text))) or "首次" in told
        # Two that each run up to a day may be of two programmes.
        within = runs and not re.search("截至|[前上]次", told)
        # Two days' purchases may be of one size.
        alike = sum(same.get(role, False) for role in FIGURES) > (same.get("Time") is False)
        return same.get("Subject", True) and (within or alike)

    kept: list[Happening] = []
    for record in sorted(records, key=size_of, reverse=True):
        total = next((total for total in kept[:NEAR] if includes(total, record)), None)
        (total.steps if total else kept).append(record)
        if total and total.score:
            total.score = max(total.score, record.score or 0)
    return kept


def _without_summaries(records: list[Happening], text: str) -> list[Happening]:
    """The records, but those that give the sum of others, or tell a table's row again."""
    in_table = {record for record in records if _is_in_table(record, text)}
    summed = {r for r in records if r not in in_table and _SUMMED.search(_lead_in(r, text))}
    sums = Sums([record for record in records if record not in summed])
    rows, kept = defaultdict(list), list[Happening]()
    for record in records:
        if size_of(record) and record in in_table:
            rows[record.type, size_of(record)].append(record)
    for record in records:
        key = record.type, size_of(record)
        alike = () if record in in_table else rows[key][:NEAR]
        home = next((row for row in alike if all(compare(record.said, row.said).values())), None)
        home = home or (sums.part_of(record) if record in summed else None)
        (home.steps if home else kept).append(record)
    return kept


def counted_once(records: list[Happening], text: str) -> list[Happening]:
    """The records whose figures add up. Each of the others is among the `steps` of one."""
    bought = [one for one in records if (one.type, one.status) == ("回购", "happened")]
    others = [one for one in records if one.type != "回购"]
    kept = {*_buy_backs(bought, text), *_without_summaries(others, text)}
    left_out = {*bought, *others} - kept
    return [one for one in records if one not in left_out]
