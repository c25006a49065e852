"""SQL as a tree, so that its literals can be drawn again and its parts can be removed."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from random import Random

#: The place of a literal. Each call gives another of the same class.
Slot = Callable[[Random], str]


@dataclass(frozen=True)
class Sql:
    parts: tuple["str | Slot | Sql", ...]
    #: Of an expression: its family of types. A descendant of that family can take its place.
    family: str | None = None
    #: Of a list, any of whose items can go while one is left.
    separator: str | None = None
    optional: bool = False

    def __str__(self) -> str:
        return (self.separator or "").join(map(str, self.parts))

    def bind(self, rng: Random) -> "Sql":
        """The tree with a literal in each slot."""
        parts = (
            part.bind(rng) if isinstance(part, Sql) else part(rng) if callable(part) else part
            for part in self.parts
        )
        return Sql(tuple(parts), self.family, self.separator, self.optional)

    def descendants(self) -> Iterator["Sql"]:
        for part in self.parts:
            if isinstance(part, Sql):
                yield part
                yield from part.descendants()

    def reductions(self) -> Iterator["Sql"]:
        """Each tree that is one step smaller, large steps first. Not all are valid SQL."""
        if self.optional and self.parts:
            yield Sql(())
        if self.separator and len(self.parts) > 1:
            half = len(self.parts) // 2
            if half > 1:
                yield replace(self, parts=self.parts[:half])
                yield replace(self, parts=self.parts[half:])
            for i in range(len(self.parts)):
                yield replace(self, parts=self.parts[:i] + self.parts[i + 1 :])
        if self.family:
            yield from (inner for inner in self.descendants() if inner.family == self.family)
        for i, part in enumerate(self.parts):
            if isinstance(part, Sql):
                for smaller in part.reductions():
                    yield replace(self, parts=(*self.parts[:i], smaller, *self.parts[i + 1 :]))


def sql(*parts: str | Slot | Sql, family: str | None = None) -> Sql:
    return Sql(parts, family)


def number(low: int, high: int) -> Slot:
    return lambda rng: str(rng.randint(low, high))


def optional(*parts: str | Slot | Sql) -> Sql:
    return Sql(parts, optional=True)


def listed(items: Iterable[str | Slot | Sql], separator: str = ", ") -> Sql:
    return Sql(tuple(items), separator=separator)
