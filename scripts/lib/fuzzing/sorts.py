"""Queries that sort, and what they share with those that have windows.

Rows whose keys tie must come in the server's order, so the other columns usually tell them apart.
"""

from collections.abc import Callable

from fuzzing.draft import LARGE, Draft
from fuzzing.expressions import Expressions, Reference
from fuzzing.source import Source
from fuzzing.tree import Slot, Sql, listed, number, optional, sql
from fuzzing.values import COLLATIONS

_DIRECTIONS = ("", "", "", " desc", " desc", " nulls first", " desc nulls last")


class Ordered:
    def __init__(
        self, draft: Draft, make: Expressions, source: Source, targets: Callable[[], Sql]
    ) -> None:
        self.draft, self.rng, self.chance = draft, draft.rng, draft.chance
        self.make, self.source, self.targets = make, source, targets
        self.ids = source.ids or ["t.id"]
        #: How the query is run again for each row of o(n), if it is.
        self.rescan = None
        if draft.ordered and draft.size <= LARGE and self.chance(0.2):
            self.rescan = self.rng.choice(("rows", "rows", "limit", "subplan", "rewound"))

    def conditions(self) -> list[Sql]:
        """Each scan has other rows, and some have few or none."""
        if self.rescan not in ("rows", "subplan"):
            return []
        share = self.rng.choice(("(@ + o.n) % 3 > 0", "@ % 40 < o.n * o.n * 5", "@ % 4 >= o.n"))
        return [sql(share.replace("@", self.ids[0]))]

    def query(self, source: Sql) -> Sql:
        query, outer = self.body(source), "(values (2), (0), (3), (1)) as o(n)"
        match self.rescan:
            case None:
                return query
            case "subplan":
                return sql("select array(select q::text from (", query, f") as q) from {outer}")
            case "rewound":
                self.draft.disable("material")
                on = "o.n <> length(q::text) % 4"
                return sql(f"select * from {outer} left join (", query, f") as q on {on}")
            case _:
                return sql(f"select * from {outer}, lateral (", query, ") as q")

    def body(self, source: Sql) -> Sql:
        raise NotImplementedError

    def column(self) -> Reference:
        tied = [reference for reference in self.make.scope if reference.column.key]
        return self.rng.choice(tied) if tied and self.chance(0.65) else self.make.column()

    def key(self) -> Sql:
        column = self.column()
        if column.family == "text" and self.chance(0.25):
            collation = self.rng.choice(('"C"', '"default"', *COLLATIONS))
            return sql(column.text, optional(f" collate {collation}"))
        if self.chance(0.08):
            rule = self.rng.choice(("@ / 7", "@ / 300", "@ % 5", "-@", "abs(@ - 600)"))
            return sql(rule.replace("@", self.rng.choice(self.ids)))
        return self.make.any(1) if self.draft.ordered and self.chance(0.1) else column.sql()

    def directed(self, key: str | Sql) -> Sql:
        direction = self.rng.choice(_DIRECTIONS)
        return sql(key, optional(direction)) if direction else sql(key)

    def limit(self, odds: float, *, is_sorted: bool) -> Sql:
        """A bounded sort turns to a heap once it has twice the rows that it needs."""
        rng, size = self.rng, self.draft.size
        if self.rescan == "limit":
            return sql(" limit nullif(o.n, 3) * ", number(1, rng.choice((5, size))))
        if not self.chance(odds):
            return sql()
        count = number(0, rng.choice((2, 12, 12, 100, size // 2 + 2, size + 2)))
        skipped: Slot = number(0, rng.choice((3, 40, size)))
        offset = optional(" offset ", skipped) if self.chance(0.3) else sql()
        if is_sorted and self.chance(0.1):
            return optional(offset, " fetch first ", count, " rows with ties")
        return optional(" limit ", count, offset)


class Sorts(Ordered):
    def body(self, source: Sql) -> Sql:
        if not self.draft.ordered:
            return self._numbered(source)
        kinds = [self._rows] * 5
        if not self.source.order:
            kinds += [self._values, self._keys_alone]
            # Hashed groups that spill come in any order, which would decide ties.
            kinds += [self._groups] * (not self.draft.may_spill and self.draft.size <= LARGE)
        query = sql(self.rng.choice(kinds)(source), self.limit(0.45, is_sorted=True))
        if self.chance(0.1):
            return sql("select array_agg(r) from (", query, ") as r")
        return query

    def _keys(self) -> list[Sql]:
        count = max(self.rng.choice((1, 1, 2, 2, 3, 4)) - len(self.source.order), 1)
        return [*map(sql, self.source.order), *(self.directed(self.key()) for _ in range(count))]

    def _rows(self, source: Sql) -> Sql:
        """With a primary key among the keys, no two rows tie."""
        keys = self._keys()
        if self.chance(0.25):
            keys += [self.directed(id_) for id_ in self.ids if self.chance(0.8)]
        shown = self.targets() if self.chance(0.6) else self.column().sql()
        return sql("select ", listed([*self.ids, shown]), source, " order by ", listed(keys))

    def _values(self, source: Sql) -> Sql:
        return sql("select ", self.key(), source, " order by ", self.directed("1"))

    def _keys_alone(self, source: Sql) -> Sql:
        """Rows that tie can then differ only in how equal values are spelt."""
        keys = [self.key() for _ in range(self.rng.randint(2, 4))]
        order = listed(self.directed(str(place + 1)) for place in range(len(keys)))
        return sql("select ", listed(keys), source, " order by ", order)

    def _groups(self, source: Sql) -> Sql:
        """Neither do groups tie, once all their keys are among the sort's."""
        keys = [self.column().text for _ in range(self.rng.randint(1, 2))]
        order = listed(map(self.directed, ["count(*)", *keys[: self.rng.randint(0, 2)]]))
        group = ", ".join(keys)
        return sql(f"select {group}, count(*)", source, f" group by {group} order by ", order)

    def _numbered(self, source: Sql) -> Sql:
        """With workers any order is excused, so no rows may tie, and each shows its place."""
        ids = ", ".join(self.ids)
        query = sql(f"select {ids}", source, " order by ", listed(self._keys()), f", {ids}")
        limit = self.limit(0.4, is_sorted=False)
        return sql("select row_number() over (), * from (", query, limit, ") as r")
