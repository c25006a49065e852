"""Random shapes: tables, settings, and a query with slots for literals.

The same serial plan returns the same rows in the same order, so most shapes are compared exactly,
with LIMIT and sums of floats and no ORDER BY. Parallel plans and hashed aggregates that may spill
have no such order, and their queries are made so that nothing else depends on it.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from random import Random

from fuzzing.expressions import Expressions, Reference
from fuzzing.schema import Change, Column, Table, random_change, random_tables, with_index
from fuzzing.tree import Slot, Sql, listed, optional, sql
from fuzzing.values import FAMILIES, quote

_PARALLEL = (
    "max_parallel_workers_per_gather = 2",
    "min_parallel_table_scan_size = 0",
    "parallel_setup_cost = 0",
    "parallel_tuple_cost = 0",
)
_OCCASIONAL_SETTINGS = {
    "timezone = 'America/New_York'": 0.1,
    "timezone = 'Etc/GMT-5'": 0.15,
    "datestyle = 'German'": 0.04,
    "extra_float_digits = 0": 0.04,
    "bytea_output = 'escape'": 0.04,
    "specjit.enable_batching = off": 0.08,
    "specjit.enable_numeric = off": 0.02,
    "jit_tuple_deforming = off": 0.03,
}
_COPY_OPTIONS = (
    *("format text", "format csv", "format binary", "format csv, force_quote *, header"),
    *("delimiter '1', null 'x', format csv", "delimiter '-', null ''"),
    "format csv, quote 'a', escape '\\'",
)

# A FROM clause, the columns that it provides, and conditions that belong with it.
_Source = tuple[Sql, list[Reference], list[Sql]]


@dataclass(frozen=True)
class Shape:
    tables: tuple[Table, ...]
    settings: tuple[str, ...]
    query: Sql
    #: The statements that run the query, which takes the place of the "@".
    wrapper: str = "@"
    #: False if the plan leaves open the order of rows, and so which of two errors comes first.
    ordered: bool = True


@dataclass(frozen=True)
class Trial:
    """One set of values for a shape: changes to the data, and then the query with its literals."""

    changes: tuple[Change, ...]
    query: Sql


def generate(seed: int, sets: int) -> tuple[Shape, list[Trial]]:
    """A shape depends only on its seed, and more sets only add to its trials."""
    rng = Random(seed)
    shape = _Builder(rng).shape()

    def trials() -> Iterator[Trial]:
        for number in range(sets):
            changed = [rng.choice(shape.tables)] if number and rng.random() < 0.15 else []
            changes = tuple(random_change(rng, table) for table in changed)
            yield Trial(changes, shape.query.bind(rng))

    return shape, list(trials())


def _number(low: int, high: int) -> Slot:
    return lambda rng: str(rng.randint(low, high))


def _references(*tables: Table) -> list[Reference]:
    return [Reference(f"{t.name}.{c.name}", c) for t in tables for c in t.visible]


class _Builder:
    def __init__(self, rng: Random) -> None:
        self.rng = rng
        self.spills = self.chance(0.07)
        self.parallel = self.chance(0.02)
        self.size = rng.randint(*rng.choice([(8, 60), (30, 120), (30, 120), (200, 400)]))
        self.settings = [text for text, odds in _OCCASIONAL_SETTINGS.items() if self.chance(odds)]
        if self.spills:
            self.size = rng.randint(1200, 2400)
            self.settings += ["work_mem = '64kB'", "hash_mem_multiplier = 1"]
        if self.parallel:
            self.settings += _PARALLEL
        self.noisy = self.size <= 120 and not self.parallel and self.chance(0.12)
        self.ordered = not self.parallel
        self.tables: tuple[Table, ...] = ()

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def shape(self) -> Shape:
        rng = self.rng
        sources: list[Callable[[], _Source]]
        sources = [self._scan] * 5 + [self._join] * 3
        if not self.parallel and not self.spills:
            sources += [self._search, self._search, self._rescan]
        source, scope, conditions = rng.choice(sources)()
        make = Expressions(rng, scope, noisy=self.noisy)
        if not (self.parallel and len(self.tables) > 1):
            count = rng.choice((0, 0, 1) if conditions else (0, 1, 1, 1, 2))
            conditions += [self._filter(make) for _ in range(count)]
        if conditions:
            source = sql(source, optional(" where ", listed(conditions, " and ")))
        tops = [self._projection] * 3 + [self._aggregation] * 5 + [self._sort]
        query = rng.choice(tops)(make, sql(" from ", source))
        if self.ordered and self.chance(0.15):
            query = sql(query, optional(" limit ", _number(0, 40), " offset ", _number(0, 3)))
        wrapper = self._wrapper()
        return Shape(self.tables, tuple(self.settings), query, wrapper, self.ordered)

    def _filter(self, make: Expressions) -> Sql:
        """Most random conditions hold for few rows, and an empty answer shows little."""
        first, second = (make.condition(self.rng.randint(0, 2)) for _ in range(2))
        either = sql("(", first, " or ", second, ")", family="bool")
        return self.rng.choice((first, either, sql("(", first, " is not true)", family="bool")))

    def _wrapper(self) -> str:
        if self.ordered and self.chance(0.12):
            options = self.rng.choice(_COPY_OPTIONS)
            whole = self.chance(0.3) and not self.tables[0].partitioned
            return f"copy t to stdout ({options}); " * whole + f"copy (@) to stdout ({options})"
        if self.ordered and self.chance(0.04):
            moves = ("3", "backward 2", "20", "absolute 2", "all", "backward 5")
            fetches = "".join(f"fetch {move} from c; " for move in self.rng.sample(moves, 4))
            return f"begin; declare c scroll cursor for @; {fetches}rollback"
        return "@"

    def _disable(self, *methods: str) -> None:
        self.settings += [f"enable_{method} = off" for method in methods]

    def _scan(self) -> _Source:
        self.tables = random_tables(self.rng, 1, self.size)
        return sql("t"), _references(*self.tables), []

    def _search(self) -> _Source:
        rng = self.rng
        size = rng.choice((self.size, self.size, 900))  # which needs several leaves
        table = with_index(rng, *random_tables(rng, 1, size))
        self.tables, self.noisy = (table,), self.noisy and size == self.size
        self._disable("seqscan", rng.choice(("bitmapscan",) * 4 + ("indexscan",)))
        make, columns = Expressions(rng, _references(table)), table.indexes[0].columns
        *leading, last = columns[: rng.randint(1, len(columns))]
        ranges = (["="], ["="], ["<"], ["<="], [">"], [">="], [">", "<="], [">=", "<"])
        keys = [(column, "=") for column in leading] + [(last, op) for op in rng.choice(ranges)]

        def key(column: Column) -> Slot | Sql:
            stored = [value for row in table.rows if (value := row[column.name]) is not None]
            if stored and self.chance(0.6):
                return lambda rng: quote(rng.choice(stored))
            return make.literal(column.type.family, column)

        conditions = [sql(f"t.{column.name} {op} ", key(column)) for column, op in keys]
        covered = [reference for reference in make.scope if reference.column in columns]
        return sql("t"), covered if self.chance(0.25) else list(make.scope), conditions

    def _keys(self, left: Table, right: Table) -> Sql:
        keys = [sql(f"{left.name}.k = {right.name}.k")]
        pairs = [(a, b) for a in _references(left) for b in _references(right)]
        if self.chance(0.3):
            a, b = self.rng.choice([(a, b) for a, b in pairs if a.family == b.family])
            keys.append(sql(f"{a.text} = {b.text}"))
        # Whether a parallel join reads a row at all can depend on timing, so it must not raise.
        if self.chance(0.3) and not self.parallel:
            make = Expressions(self.rng, _references(left, right), noisy=self.noisy)
            keys.append(make.condition(1))
        return listed(keys, " and ")

    def _join(self) -> _Source:
        rng = self.rng
        self.tables = random_tables(rng, 2 if self.spills else rng.choice((2, 2, 2, 3)), self.size)
        first, *others = self.tables
        self._disable("nestloop", "hashjoin" if self.chance(0.1) else "mergejoin")
        source, scope, conditions = sql("t"), _references(first), []
        for other in others:
            keys = self._keys(first, other)
            kind = rng.choice(("inner", "inner", "left", "right", "full", "exists", "not exists"))
            if kind.endswith("exists"):
                conditions.append(sql(f"{kind} (select from {other.name} where ", keys, ")"))
            else:
                source = sql(source, optional(f" {kind} join {other.name} on ", keys))
                scope += _references(other)
        return source, scope, conditions

    def _rescan(self) -> _Source:
        """A subquery that runs again for each row of t."""
        rng = self.rng
        outer, inner, third = random_tables(rng, 3, min(self.size, 40))
        self.tables = (outer, with_index(rng, inner) if self.chance(0.6) else inner)
        source = sql("u")
        if self.chance(0.3):
            self.tables += (third,)
            self._disable("mergejoin")
            source = sql("u", optional(" join v on ", self._keys(inner, third)))
        elif self.chance(0.7):
            self._disable("seqscan", "bitmapscan")
        make = Expressions(rng, _references(inner), noisy=self.noisy)
        where = sql(" from ", source, f" where u.k {rng.choice(('=', '=', '<', '>='))} t.k")
        picked = make.column()
        match rng.choice(("rows", "sorted", "groups", "total")):
            case "rows":
                body = sql(picked.sql(), " as x, 0 as y", where, " limit ", _number(1, 4))
            case "sorted":
                body = sql(picked.sql(), " as x, u.id as y", where, " order by 1, 2 desc limit 3")
            case kind:
                total = make.aggregate(1, any_order=False, distinct=self.chance(0.3))
                x = picked.text if kind == "groups" else f"null::{picked.column.type.name}"
                group = " group by 1 limit 3" * (kind == "groups")
                body = sql(f"{x} as x, ", total, " as y", where, group)
        # The type of y is not known, so only its text is used.
        lateral = sql("t left join lateral (select ", body, ") as s on true")
        text = Reference("s.y::text", Column("y", FAMILIES["text"][0], spread=12))
        return lateral, [*_references(outer), Reference("s.x", picked.column), text, text], []

    def _targets(self, make: Expressions) -> list[Sql]:
        depths = (0,) if self.parallel or self.chance(0.25) else (0, 1, 2, 2, 3)
        return [make.any(self.rng.choice(depths)) for _ in range(self.rng.randint(1, 5))]

    def _projection(self, make: Expressions, source: Sql) -> Sql:
        targets = self._targets(make)
        if not self.parallel and self.chance(0.25):
            targets.append(make.condition(2))
        if self.ordered and self.chance(0.05):
            window = f"partition by {make.column().text} order by {make.column().text}"
            targets.append(sql(f"count(*) over ({window})"))
        return sql("select ", listed(targets), source)

    def _sort(self, make: Expressions, source: Sql) -> Sql:
        orders = ("", "", " desc", " nulls first", " desc nulls last")
        keys = [sql(make.column().sql(), self.rng.choice(orders)) for _ in range(3)]
        order = optional(" order by ", listed(keys[: self.rng.randint(1, 3)]))
        return sql("select ", listed(self._targets(make)), source, order)

    def _aggregation(self, make: Expressions, source: Sql) -> Sql:
        rng = self.rng
        depth = 0 if self.parallel and len(self.tables) > 1 else rng.choice((0, 1, 1, 2))
        distinct = 0.7 if self.chance(0.3) else 0
        aggregates = [
            make.aggregate(depth, any_order=self.parallel, distinct=self.chance(distinct))
            for _ in range(rng.randint(1, 5))
        ]
        count = rng.choice((0, 1, 1, 1, 2, 3))
        if self.parallel:
            canonical = [reference for reference in make.scope if reference.column.type.canonical]
            keys = [rng.choice(canonical).sql() for _ in range(count)]
        else:
            plain = Expressions(rng, make.scope)
            keys = [plain.any(rng.choice((0, 0, 0, 1))) for _ in range(count)]
        if not keys:
            return sql("select ", listed(aggregates), source)
        if self.chance(0.3):
            self._disable("hashagg")
        else:
            self._disable("sort")
            self.ordered = self.ordered and not self.spills
        if self.spills and self.chance(0.6):
            keys[0] = sql("t.id / 2")
        places = ", ".join(str(place + 1) for place in range(count))
        group = rng.choice([places] * 19 + [f"rollup ({places})"])
        having = optional(" having count(*) > ", _number(0, 2)) if self.chance(0.1) else sql()
        # The list of keys keeps its length as it shrinks, since GROUP BY counts on that.
        keyed = sql(*(part for key in keys for part in (key, ", ")))
        return sql("select ", keyed, listed(aggregates), source, f" group by {group}", having)
