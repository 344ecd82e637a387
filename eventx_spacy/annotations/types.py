"""Typed, immutable views of what a Doc stores. Character offsets are the truth.

These classes are the one statement of the annotation schema. A field marked `PLAIN` is stored,
written to JSON and Parquet, and checked on input under its own name: see `schema`.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, NoReturn, TypeVar, get_args

from pydantic import ConfigDict, Field, with_config
from spacy.tokens import Doc, Span
from typing_extensions import TypedDict

from ..errors import EventxError
from ..text import text_of
from .links import family_of

T = TypeVar("T")

PLAIN = "plain"
Name = Annotated[str, Field(min_length=1), PLAIN]
OptionalName = Annotated[str | None, PLAIN]
Score = Annotated[Annotated[float, Field(ge=0, le=1)] | None, PLAIN]
Status = Literal["happened", "planned", "possible", "negated"]
STATUSES = get_args(Status)
# The type of a happening that fits no other.
CATCH_ALL = "其他"


@with_config(ConfigDict(extra="forbid"))
class Value(TypedDict, total=False):
    """What an argument's words mean: days, a number with its unit, or a name."""

    first: str | None
    last: str | None
    number: float | None
    unit: str | None
    name: str | None


class FrozenList(list[T]):
    """A list that refuses changes in place, which would never reach the Doc."""

    def _refuse(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise TypeError("Assign a new list instead, as in doc._.events = [*doc._.events, event]")

    append = extend = insert = pop = remove = clear = sort = reverse = _refuse
    __setitem__ = __delitem__ = __imul__ = _refuse

    def __iadd__(self, other: Any) -> Any:  # type: ignore[misc]
        return [*self, *other]

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(tuple(self))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (list(self),)


@dataclass(frozen=True, repr=False)
class Mention:
    """A stretch of a Doc's text, which need not fall on token boundaries."""

    doc: Doc = field(compare=False)
    start_char: int
    end_char: int
    text: str = field(init=False)

    def __post_init__(self) -> None:
        source = text_of(self.doc)
        if not 0 <= self.start_char < self.end_char <= len(source):
            raise EventxError(
                f"the span {self.start_char}–{self.end_char} is not inside the text of "
                f"{len(source)} characters"
            )
        object.__setattr__(self, "text", source[self.start_char : self.end_char])

    @property
    def offsets(self) -> tuple[int, int]:
        return self.start_char, self.end_char

    @property
    def span(self) -> Span:
        """The smallest Span that covers the mention."""
        doc = self.doc
        first = bisect_right(doc, self.start_char, key=lambda token: token.idx) - 1
        last = bisect_left(doc, self.end_char, key=lambda token: token.idx + len(token))
        return doc[first : last + 1]

    def __repr__(self) -> str:
        return f"{self.text!r}[{self.start_char}:{self.end_char}]"


@dataclass(frozen=True, repr=False)
class Argument(Mention):
    role: Name
    score: Score = None
    by: OptionalName = None
    lender_key: str | None = None
    label: OptionalName = None
    value: Annotated[Value | None, PLAIN] = field(default=None, hash=False)

    @property
    def filled_from(self) -> "Event | None":
        """The event that this argument was borrowed from."""
        return None if self.lender_key is None else self.doc._.events.by_key.get(self.lender_key)

    def __repr__(self) -> str:
        return f"{self.role}={self.text!r}" + ("" if self.lender_key is None else " (filled)")


@dataclass(frozen=True, repr=False)
class UnplacedArgument:
    """A record's value that is not in the text."""

    role: Name
    text: str
    score: Score = None
    by: OptionalName = None
    label: OptionalName = None
    value: Annotated[Value | None, PLAIN] = field(default=None, hash=False)
    start_char = end_char = span = filled_from = None

    def __repr__(self) -> str:
        return f"{self.role}={self.text!r}"


@dataclass(frozen=True, repr=False)
class Event:
    """`key` is how links and fills refer to the event, whatever else is added or removed."""

    type: Name
    trigger: Mention
    arguments: Sequence[Argument] = ()
    score: Score = None
    by: OptionalName = None
    key: str = ""
    status: Annotated[Status | None, PLAIN] = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "arguments", FrozenList(self.arguments))
        if not self.key:
            start, end = self.trigger.offsets
            object.__setattr__(self, "key", f"{start}:{end}:{self.type}")

    @property
    def stated(self) -> list[Argument]:
        """The arguments that were not borrowed from another event."""
        return [argument for argument in self.arguments if argument.lender_key is None]

    @property
    def causes(self) -> list["Event"]:
        """The events that directly cause this one."""
        links = self.trigger.doc._.event_relations
        return [
            link.source for link in links.causal.get(self.key, ()) if link.target.key == self.key
        ]

    @property
    def effects(self) -> list["Event"]:
        """The events that this one directly causes."""
        links = self.trigger.doc._.event_relations
        return [
            link.target for link in links.causal.get(self.key, ()) if link.source.key == self.key
        ]

    @property
    def same_as(self) -> "Event | None":
        """The first event of the Doc that tells the same happening, unless this one is it."""
        return self.trigger.doc._.event_relations.first_tellings.get(self.key)

    def __repr__(self) -> str:
        kind = self.type if self.status in (None, "happened") else f"{self.type} ({self.status})"
        return _describe("Event", [kind, self.trigger, *self.arguments], self.score)


@dataclass(frozen=True, repr=False)
class Relation:
    type: Name
    source: Event
    target: Event
    score: Score = None
    by: OptionalName = None

    @property
    def family(self) -> str:
        return family_of(self.type)

    def __repr__(self) -> str:
        arrow = f"{self.source.trigger} -{self.type}-> {self.target.trigger}"
        return _describe("Relation", [arrow], self.score)


@dataclass(frozen=True, repr=False)
class Record:
    """A document-level event: it has no trigger."""

    type: Name
    arguments: Sequence[Argument | UnplacedArgument] = ()
    score: Score = None
    by: OptionalName = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "arguments", FrozenList(self.arguments))

    def __repr__(self) -> str:
        return _describe("Record", [self.type, *self.arguments], self.score)


def _describe(kind: str, parts: Sequence[object], score: float | None) -> str:
    return f"{kind}({', '.join(map(str, parts))}{'' if score is None else f', score={score:.2f}'})"
