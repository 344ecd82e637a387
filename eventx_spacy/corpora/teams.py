"""One document from the versions that the members of a team made of it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from .source import Located, Source


def agreed(
    versions: Iterable[tuple[str, Located]], source: Source, *, submitted: bool = False
) -> Iterator[Located]:
    """The labels that most members gave, or the first's. Each version comes with its member."""
    seen = Counter[tuple[str, str, str]]()
    together: dict[tuple[str, str, int], list[Located]] = defaultdict(list)
    for member, located in versions:
        key = str(located.data["id"]), located.data["text"]
        # A document that one member has twice is two documents.
        seen[member, *key] += 1
        together[*key, seen[member, *key]].append(located)
    for given in together.values():
        # Unless versions are submitted, an event-free one may never have been opened: no vote.
        votes = [version for version in given if version.data.get("events")]
        votes += [v for v in given if submitted and v.data.get("events") == []]
        votes = votes or given[:1]
        labels = [version.data for version in votes]
        chosen = max(votes, key=lambda version: labels.count(version.data))
        for place, data in votes:
            if data != chosen.data:
                source.skip(
                    "versions on which members disagree",
                    f"{place}: document {data['id']} disagrees with {chosen.place}, which is kept",
                )
        yield chosen
