"""Queries that group rows in other ways than one GROUP BY, or under what hides their order."""

from collections.abc import Callable

from fuzzing.draft import Draft
from fuzzing.expressions import Expressions, Reference
from fuzzing.tree import Sql, listed, number, optional, sql

_SET_OPERATIONS = ("union", "intersect", "except", "intersect all", "except all")


class Groupings:
    """Each query has the keys k1, k2 and so on, and then any other columns."""

    def __init__(
        self, draft: Draft, make: Expressions, row_id: str, aggregates: Callable[[bool], Sql]
    ) -> None:
        self.draft, self.rng, self.make, self.id = draft, draft.rng, make, row_id
        self.aggregates = aggregates
        self.keys = [self._key() for _ in range(self.rng.choice((1, 1, 2, 2, 3, 5)))]
        if draft.chance(0.7 if draft.may_spill or draft.size > 300 else 0.15):
            self.keys[0] = f"{row_id} / {self.rng.choice((1, 2, 2, 3, 7, 40))}"
        self.names = [f"k{place + 1}" for place in range(len(self.keys))]
        self.keyed = ", ".join(map("{} as {}".format, self.keys, self.names))

    def query(self, source: Sql) -> Sql:
        draft = self.draft
        self.hashes = draft.chance(0.5) and not draft.disabled("hashagg")
        draft.disable("sort" if self.hashes else "hashagg")
        if self.hashes and draft.may_spill:
            draft.ordered = False
        kinds = [*[self._group_by] * 4, self._sets, self._sets, self._distinct]
        kinds += [self._set_operation] * 2
        if draft.ordered:
            kinds += [self._distinct_on, self._recursion]
        return self.rng.choice((self._as_it_is, self._sorted, self._summed))(
            self.rng.choice(kinds)(source)
        )

    def _key(self) -> str:
        """Which of two equal spellings a group shows depends on the order of its rows."""
        usable: list[Reference] = [
            r for r in self.make.scope if r.column.type.canonical or not self.draft.parallel
        ]
        return self.rng.choice(usable).text

    def _having(self) -> Sql:
        return optional(" having count(*) > ", number(0, 2)) if self.draft.chance(0.3) else sql()

    def _calls(self) -> Sql:
        return self.aggregates(not self.hashes and self.draft.chance(0.5))

    def _group_by(self, source: Sql) -> Sql:
        places = ", ".join(str(place + 1) for place in range(len(self.keys)))
        select = sql(f"select {self.keyed}, count(*) as n, ", self._calls())
        return sql(select, source, f" group by {places}", self._having())

    def _sets(self, source: Sql) -> Sql:
        rng, keys = self.rng, ", ".join(self.keys)
        subsets = [
            f"({', '.join(rng.sample(self.keys, rng.randint(0, len(self.keys))))})"
            for _ in range(rng.randint(1, 3))
        ]
        sets = f"grouping sets (({keys}), {', '.join(subsets)})"
        group = rng.choice((f"rollup ({keys})", f"rollup ({keys})", f"cube ({keys})", sets))
        which = optional(f", grouping({keys})") if self.draft.chance(0.5) else sql()
        select = sql(f"select {self.keyed}, count(*) as n, ", self._calls(), which)
        return sql(select, source, f" group by {group}", self._having())

    def _distinct(self, source: Sql) -> Sql:
        return sql(f"select distinct {self.keyed}", source)

    def _distinct_on(self, source: Sql) -> Sql:
        keys, best = ", ".join(self.keys), self._key() + self.rng.choice(("", " desc"))
        other = self.rng.choice((self.id, best.removesuffix(" desc"), self._key()))
        last = self.rng.choice(("", f", {self.id}"))
        order = f" order by {keys}, {best}{last}"
        return sql(f"select distinct on ({keys}) {self.keyed}, {other} as n", source, order)

    def _side(self, source: Sql) -> Sql:
        rows = sql(f"(select {self.keyed}, {self.id} as id", source, ") as rows")
        share = sql(" where id % 5 < ", number(0, 5))
        return sql(f"select {', '.join(self.names)} from ", rows, share)

    def _set_operation(self, source: Sql) -> Sql:
        operation = self.rng.choice(_SET_OPERATIONS)
        return sql(self._side(source), f" {operation} ", self._side(source))

    def _recursion(self, source: Sql) -> Sql:
        names = ", ".join(self.names)
        step = sql(f"select {names}, (n * 3 + 1) % ", number(2, 9), " from walk")
        start = sql(f"select {self.keyed}, 1 as n", source)
        return sql("with recursive walk as (", start, " union ", step, ") select * from walk")

    def _as_it_is(self, query: Sql) -> Sql:
        return query

    def _sorted(self, query: Sql) -> Sql:
        order = ", ".join(f"{name} desc" for name in reversed(self.names))
        return sql("select * from ((", query, f") offset 0) as g order by {order}")

    def _summed(self, query: Sql) -> Sql:
        counts = [f"count({name})" for name in self.names]
        if self.keys[0].startswith(f"{self.id} / "):
            counts += ["sum(k1)", "bit_xor(k1)"]
        return sql("select count(*), ", listed(counts), " from ((", query, ") offset 0) as g")
