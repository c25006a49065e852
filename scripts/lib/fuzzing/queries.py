"""Random shapes and their trials: what a query makes of its source, and how it is run.

The same serial plan returns the same rows in the same order, so most queries may have LIMIT and
sums of floats and no ORDER BY. Parallel plans and hashed aggregates that may spill have no such
order, and their queries are made so that nothing else depends on it.
"""

from random import Random

from fuzzing import delivery
from fuzzing.arrival import random_arrival, random_hand_back_interval
from fuzzing.cases import Shape, Trial
from fuzzing.draft import LARGE, Draft, Focus
from fuzzing.expressions import Expressions
from fuzzing.groupings import Groupings
from fuzzing.readers import Readers
from fuzzing.schema import random_change, zero_bytes
from fuzzing.sorts import Sorts
from fuzzing.sources import random_source
from fuzzing.tree import Sql, listed, number, optional, sql
from fuzzing.windows import Windows

_SETS_FOR_LARGE_TABLES = 8
#: Without a focus, seeds take these in turn.
_FOCUSES: tuple[Focus, ...] = (
    *("indexes", None, "groups", None, "functions"),
    *("indexes", None, "sorts", None, "windows"),
)


def generate(seed: int, sets: int, focus: Focus = None) -> tuple[Shape, list[Trial]]:
    """A shape depends only on its seed, and more sets only add to its trials."""
    rng = Random(seed)
    draft = Draft(rng, focus or _FOCUSES[seed % len(_FOCUSES)])
    query = _Builder(draft).query()
    shape = Shape(draft.tables, tuple(draft.settings), query)
    usual = _usual_delivery(draft)
    changes = tuple(c for t in shape.tables if draft.chance(0.15) for c in zero_bytes(rng, t))
    trials, hand_backs = [], Random(f"hand-backs {seed}")
    for _ in range(min(sets, _SETS_FOR_LARGE_TABLES) if draft.size > LARGE else sets):
        arrival = random_arrival(rng, rng.choice(shape.tables))
        interval = random_hand_back_interval(hand_backs)
        trials.append(Trial(changes, query.bind(rng), _delivery(draft, usual), arrival, interval))
        changes = (random_change(rng, rng.choice(shape.tables)),) if draft.chance(0.15) else ()
    return shape, trials


def _usual_delivery(draft: Draft) -> delivery.Delivery:
    if not (draft.ordered and draft.chance(0.15)):
        return delivery.PLAIN
    whole = draft.chance(0.3) and not draft.tables[0].partitioned
    return delivery.random_copy(draft.rng, of_table=whole)


def _delivery(draft: Draft, usual: delivery.Delivery) -> delivery.Delivery:
    if draft.cursor and draft.chance(0.85):
        if draft.ordered:
            return delivery.random_cursor(draft.rng, draft.read)
        return delivery.forward_cursor(draft.rng)
    # A scan may drop the rows that a hash join above it would not match, and count fewer.
    if draft.ordered and not draft.joins and draft.chance(0.06):
        return delivery.ROW_COUNTS
    return usual


class _Builder:
    def __init__(self, draft: Draft) -> None:
        self.draft, self.rng, self.chance = draft, draft.rng, draft.chance
        self.source = random_source(draft)
        # An index-only scan has no id in scope, but may still read it.
        self.id = self.source.id if self.source.ids else "t.id"
        self.make = Expressions(
            self.rng, self.source.scope, noisy=draft.noisy, calls=draft.focus == "functions"
        )
        self.readers = Readers(self.make, draft.read, changes=draft.turns) if draft.read else None
        #: Whether a parallel join reads a row at all can depend on timing, so nothing may raise.
        self.must_not_raise = draft.parallel and draft.joins

    def query(self) -> Sql:
        if self.draft.sorts:
            kind = Sorts if self.draft.focus == "sorts" else Windows
            top = kind(self.draft, self.make, self.source, self._targets)
            return top.query(sql(" from ", self.source.clause, self._where(*top.conditions())))
        tops = [self._projection] * (1 if self.draft.may_spill else 3)
        tops += [self._aggregation] * 5 + [self._sort]
        if self.draft.focus == "groups":
            tops = [Groupings(self.draft, self.make, self.id, self._calls).query]
        query = self.rng.choice(tops)(sql(" from ", self.source.clause, self._where()))
        if self.draft.ordered and self.chance(0.15):
            return sql(query, optional(" limit ", number(0, 40), " offset ", number(0, 3)))
        return query

    def _where(self, *more: Sql) -> Sql:
        conditions = [*self.source.conditions, *more]
        if not self.must_not_raise:
            count = self.rng.choice(
                (0, 0, 1) if conditions or self.draft.joins else (0, 0, 1, 1, 1, 2)
            )
            count *= not self.draft.may_spill or self.chance(0.3)  # as few rows would not spill
            count *= not self.draft.sorts or self.chance(0.5)
            conditions += [self._filter() for _ in range(count)]
        if self.readers and self.chance(0.25):
            conditions.append(self.readers.condition())
        if self.draft.cursor and self.chance(0.12):  # an error that comes after some rows
            row = number(0, len(self.draft.tables[0].rows) * 2)
            conditions.append(sql(f"1 / ({self.id} - ", row, ") < 2"))
        return optional(" where ", listed(conditions, " and ")) if conditions else sql()

    def _filter(self) -> Sql:
        """Most random conditions hold for few rows, and an empty answer shows little."""
        first, second = (self.make.condition(self.rng.randint(0, 2)) for _ in range(2))
        either = sql("(", first, " or ", second, ")", family="bool")
        return self.rng.choice((first, either, sql("(", first, " is not true)", family="bool")))

    def _sized(self, value: Sql) -> Sql:
        """Equal text can hide another header or other padding."""
        return sql("pg_column_size(", value, ")") if self.chance(0.12) else value

    def _targets(self) -> Sql:
        rng, count = self.rng, self.rng.randint(1, 5)
        # They show which rows were joined, and in what order.
        ids = self.source.ids if self.draft.joins and self.chance(0.6) else []
        if self.draft.parallel:
            return listed([*(self.make.any(0) for _ in range(count)), *ids])
        depths = (0,) if self.chance(0.25) else (0, 1, 2, 2, 3)
        targets = [self._sized(self.make.any(rng.choice(depths))) for _ in range(count)]
        if self.readers:
            targets[2:] = [self.readers.expression() for _ in range(rng.randint(1, 3))]
        if self.chance(0.25):
            targets.append(self.make.condition(2))
        return listed([*targets, *ids])

    def _projection(self, source: Sql) -> Sql:
        window = f"partition by {self.make.column().text} order by {self.make.column().text}"
        windowed = self.draft.ordered and self.chance(0.05)
        last = optional(f", count(*) over ({window})") if windowed else ""
        return sql("select ", self._targets(), last, source)

    def _sort(self, source: Sql) -> Sql:
        orders = ("", "", " desc", " nulls first", " desc nulls last")
        keys = [sql(self.make.column().sql(), self.rng.choice(orders)) for _ in range(3)]
        order = optional(" order by ", listed(keys[: self.rng.randint(1, 3)]))
        return sql("select ", self._targets(), source, order)

    def _aggregation(self, source: Sql) -> Sql:
        draft, keys = self.draft, self._group_keys()
        # DISTINCT aggregates run ahead of their sort, and size their sets by work_mem.
        odds = 0.6 if draft.read or draft.huge_memory else 0.25
        distinct = self.chance(odds / 3 if draft.joins_only else odds)
        if not keys:
            return sql("select ", self._aggregates(distinct=distinct), source)
        # A spill changes the order in which arguments are evaluated, which a setting would show.
        sorts = distinct or draft.disabled("hashagg") or (draft.may_spill and draft.read)
        if sorts or self.chance(0.05 if draft.may_spill else 0.15):
            draft.disable("hashagg")
        else:
            draft.disable("sort")
            draft.ordered = draft.ordered and not draft.may_spill
        group = places = ", ".join(str(place + 1) for place in range(len(keys)))
        if self.chance(0.05):
            group = f"rollup ({places})"
        having = optional(" having count(*) > ", number(0, 2)) if self.chance(0.1) else sql()
        # The list of keys keeps its length as it shrinks, since GROUP BY counts on that.
        keyed = sql(*(part for key in keys for part in (key, ", ")))
        return sql(
            "select ",
            keyed,
            self._aggregates(distinct=distinct),
            source,
            f" group by {group}",
            having,
        )

    def _calls(self, distinct: bool) -> Sql:
        return self._aggregates(distinct=distinct)

    def _group_keys(self) -> list[Sql]:
        rng, scope = self.rng, self.make.scope
        count = rng.choice((0, 1, 1, 1, 2, 3, *[0] * self.draft.joins))
        spelt = [reference for reference in scope if not reference.column.type.canonical]
        if self.draft.parallel:
            keys = [rng.choice([r for r in scope if r not in spelt]).sql() for _ in range(count)]
        else:
            keys = [Expressions(rng, scope).any(rng.choice((0, 0, 0, 1))) for _ in range(count)]
            if keys and spelt and self.chance(0.3):
                keys[0] = rng.choice(spelt).sql()
        if keys and self.draft.may_spill and self.chance(0.7):
            keys[0] = sql(" + ".join(self.source.ids) if self.draft.joins else f"{self.id} / 2")
        return keys

    def _aggregates(self, *, distinct: bool) -> Sql:
        rng, draft = self.rng, self.draft
        depth = 0 if self.must_not_raise else rng.choice((0, 1, 1, 2))
        # Only such aggregates, of plain arguments, are computed before a sort.
        any_order = draft.parallel or (draft.focus == "groups" and self.chance(0.6))
        if any_order and draft.focus == "groups" and self.chance(0.7):
            depth = -1
        calls = [
            self.make.aggregate(depth, any_order=draft.parallel, distinct=True)
            if distinct and self.chance(0.6)
            else self.make.aggregate(depth, any_order=any_order, distinct=False)
            # Mostly few, as one that cannot be compiled keeps the others from a fused kernel.
            for _ in range(rng.choice((1, 1, 2, 3, 4, 5)))
        ]
        if self.readers:
            count = rng.choice((1, 1, 2, 3))
            calls[rng.choice((0, 0, 2)) :] = [self.readers.aggregate() for _ in range(count)]
        if distinct:
            unique = [reference for reference in self.make.scope if reference.column.ascending]
            counted = rng.choice(unique) if unique and self.chance(0.5) else self.make.column()
            pair = sql("(", counted.sql(), ", ", self.make.column().sql(), ")")
            calls.append(sql("count(distinct ", pair if self.chance(0.2) else counted.sql(), ")"))
        if draft.joins and self.chance(0.5):
            calls.append(self._witness())
        if not draft.ordered:
            return listed(calls)
        stored = [r for r in self.make.scope if r.family in ("numeric", "text")]
        if stored and self.chance(0.1):  # which can keep the header that it had in its table
            value = rng.choice(stored).text
            calls.append(sql(f"pg_column_size({rng.choice(('min', 'max'))}({value}))"))
        return listed(map(self._sized, calls))

    def _witness(self) -> Sql:
        """An aggregate that shows which rows were joined and, without workers, in what order."""
        ids, one = self.source.ids, self.rng.choice(self.source.ids)
        mixed = " + ".join(
            f"coalesce({id_}, -1) * {7**place}::int8" for place, id_ in enumerate(ids)
        )
        if self.draft.parallel:
            return sql(f"sum({mixed})")
        listing = f"string_agg(concat_ws('.', {', '.join(ids)}), ' ')"
        # A sum of floats shows order by its rounding, and unlike the others can be wholly inlined.
        rounded = f"sum(({mixed})::float8 * 0.1::float8)"
        return sql(self.rng.choice((listing, f"array_agg({one})", f"array_agg({mixed})", rounded)))
