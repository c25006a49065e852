"""Gives two tables columns to be joined on, and keeps the join's size within a bound.

Each key is drawn as an integer, which its type then spells. Within one kind of key, two values are
equal exactly if their integers are. So the number of matches is known before any row is made.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from random import Random

from fuzzing.schema import Column, Table, with_key
from fuzzing.values import ENUM_LABELS, FAMILIES, TYPES, WORDS, Type, decimal, string


@dataclass(frozen=True)
class Kind:
    name: str
    #: Any two of these can be joined by hashing.
    types: tuple[Type, ...]
    #: Expressions of a key, "@", that keep different keys apart. Both sides get the same one.
    computed: tuple[str, ...] = ()
    #: More of those, which raise an error for an extreme value.
    raising: tuple[str, ...] = ()
    #: How many different values it has. Those of most kinds must fit in an int2.
    capacity: int = 30000


def _named(*names: str) -> tuple[Type, ...]:
    return tuple(next(type_ for type_ in TYPES if type_.name == name) for name in names)


def _spelt(types: tuple[Type, ...], *spellings: Callable[[int], str]) -> tuple[Type, ...]:
    """The types take turns to have each spelling as their ordinary one."""
    return tuple(
        replace(type_, ordinary=ordinary, spellings=spellings)
        for type_ in types
        for ordinary in spellings
    )


def _word(k: int) -> str:
    return f"{WORDS[k % len(WORDS)]}:{k}"


_FLOATS = _spelt(_named("float4", "float8"), lambda k: str(k / 4), lambda k: str(k / 4 or "-0"))
_NUMERICS = _named("numeric(9,4)", "numeric(12,2)", "numeric(18,6)", "numeric(38,10)") + _spelt(
    _named("numeric"),
    lambda k: decimal(k * 25, 2).rstrip("0").rstrip("."),
    lambda k: decimal(k * 25, 2),
    lambda k: decimal(k * 25000, 5),
    lambda k: decimal(k * 25 * 10**68, 70),
)
_TEXTS = _spelt((*_named("text", 'text collate "C"'), string("varchar(20)", 20)), _word)
_CHARS = _spelt(
    (string("char(20)", 20), string("char(30)", 30), *_named("bpchar")),
    _word,
    lambda k: _word(k) + "  ",
)
_INTERVALS = _spelt(
    _named("interval"),
    lambda k: f"{k} days",
    lambda k: f"{k * 24} hours",
    lambda k: f"{k // 30} months {k % 30} days",
)
_INTEGERS = Kind(
    "int",
    tuple(FAMILIES["int"]),
    ("@::int8", "(@ # 5)", "@::numeric", "@::text"),
    ("(@ + 1)", "(@ * 3)", "(-@)", "@::int4"),
)
KINDS = (
    *[_INTEGERS] * 5,
    Kind("float", _FLOATS, ("(-@)", "@::float8"), ("(@ * 2)",)),
    Kind("numeric", _NUMERICS, ("(@ + 1)", "(@ * 1.0)", "round(@, 3)"), ("@::numeric(12,2)",)),
    *[Kind("text", _TEXTS, ("(@ || 'x')", "reverse(@)", "@::bpchar"))] * 2,
    Kind("char", _CHARS, ("@::text", "@::char(25)")),
    Kind("bytea", _spelt(_named("bytea"), lambda k: "\\x" + _word(k).encode().hex()), ("md5(@)",)),
    Kind("uuid", _named("uuid"), ("@::text",)),
    Kind("oid", _named("oid"), ("@::int8",)),
    Kind("enum", tuple(FAMILIES["enum"]), ("@::text",), capacity=ENUM_LABELS),
    Kind("bool", _named("bool"), ("(not @)", "@::int4"), capacity=2),
    Kind("date", _named("date"), ("@::text",), ("(@ + 1)", "@::timestamp")),
    Kind("timestamp", _named("timestamp"), ("@::date",), ("(@ + interval '1 day')",)),
    Kind("timestamptz", _named("timestamptz"), (), ("@::timestamp",)),
    Kind("interval", _INTERVALS, (), ("(-@)",)),
)


@dataclass(frozen=True)
class Key:
    #: The name of its column, in both tables.
    column: str
    kind: Kind


@dataclass(frozen=True)
class Link:
    """Two tables, by name, and what they can be joined on."""

    parent: str
    child: str
    keys: tuple[Key, ...]


def link_tables(
    rng: Random, tables: list[Table], parents: list[int], most_rows: int
) -> tuple[list[Table], list[Link]]:
    """Links each table but the first to an earlier one, whose place `parents` gives.

    No join along links should far exceed `most_rows`, whatever order the planner chooses: it has
    at most the rows of one table, times each link's matches for a parent's row.
    """
    tables, links = list(tables), []
    room = max(most_rows / max(1, *(len(table.rows) for table in tables)), 1)
    more_keys = rng.choice((0, 0.2, 0.5))
    for child, parent in enumerate(parents, 1):
        pair = _Pair(rng, tables[parent], tables[child])
        room /= max(pair.add_first_key(room), 1)
        while len(pair.keys) < 4 and rng.random() < more_keys:
            pair.add_further_key()
        tables[parent], tables[child] = pair.parent, pair.child
        links.append(Link(pair.parent.name, pair.child.name, tuple(pair.keys)))
    return tables, links


class _Pair:
    def __init__(self, rng: Random, parent: Table, child: Table) -> None:
        self.rng, self.parent, self.child = rng, parent, child
        self.keys: list[Key] = []

    def add_first_key(self, room: float) -> float:
        """Returns how many matches a parent's row can expect, which is at most `room`."""
        rng, matches = self.rng, 1.0
        # Only a join on what tables are partitioned by can be made a partition at a time.
        if rng.random() < (0.7 if self.parent.partitioned and self.child.partitioned else 0.05):
            self.keys.append(Key("id", _INTEGERS))
        elif rng.random() < 0.4:
            self._add_first(1, unique=True)
        else:
            matches = min(room, rng.choice((1, 2, 2, 3, 3, 8, 60)))
            self._add_first(matches, unique=False)
        return matches

    def add_further_key(self) -> None:
        """With more values than these, few rows would still match."""
        rng = self.rng
        parent, child = (rng.choice((1, 1, 2)) for _ in range(2))
        self._add(rng.choice(KINDS), (parent, False), (child, False))

    def _add_first(self, matches: float, *, unique: bool) -> None:
        rng, kind = self.rng, self.rng.choice(KINDS)
        self.child = replace(self.child, rows=self.child.rows[: int(kind.capacity * matches)])
        spread = max(math.ceil(len(self.child.rows) / matches), 1)
        parents = len(self.parent.rows)
        if parents <= kind.capacity and rng.random() < 0.2:
            self._add(kind, (max(parents, 1), True), (max(spread, parents), unique))
        else:
            # With few values in the parent, a join in batches keeps a table for the commonest.
            wanted = math.ceil(spread * rng.choice((1, 1, 1, 1, 1.3, 3, 0.05)))
            self._add(kind, (min(wanted, kind.capacity), False), (spread, unique))

    def _add(self, kind: Kind, parent: tuple[int, bool], child: tuple[int, bool]) -> None:
        """Each side has the number of its values, and whether each row has another."""
        rng = self.rng
        name, wild = f"{kind.name}_key{len(self.keys)}{self.child.name}", rng.random() < 0.4

        def keyed(table: Table, spread: int, unique: bool) -> Table:
            type_ = rng.choice(kind.types)
            # About one row for each extreme value, so that they match and do not multiply.
            wildness = min(len(type_.edges) / (len(table.rows) + 1), 0.2) * wild
            nulls = rng.choice((0, 0, 0.03, 0.15))
            column = Column(name, type_, spread, wildness, nulls, ascending=unique, key=True)
            return with_key(rng, table, column, unique=unique and rng.random() < 0.75)

        self.parent, self.child = keyed(self.parent, *parent), keyed(self.child, *child)
        self.keys.append(Key(name, kind))
