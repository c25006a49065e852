"""Queries with window functions, over one window or a stack of them."""

from dataclasses import dataclass

from fuzzing.sorts import Ordered
from fuzzing.tree import Sql, listed, number, optional, sql

_RANKING = ("row_number()", "rank()", "dense_rank()", "percent_rank()", "cume_dist()")
#: The server stops a partition once one of these has passed its bound.
_MONOTONIC = ("row_number()", "row_number()", "rank()", "dense_rank()", "count(*)", "ntile(9)")
_BOUNDS = ("unbounded preceding", "preceding", "current row", "following", "unbounded following")
_EXCLUSIONS = ("current row", "group", "ties", "no others")
_INTERVALS = ("0", "1 second", "3 hours", "1 day", "11 days", "1 month", "1 month -29 days")
#: By the family of the key, the offsets that RANGE takes: ordinary ones, and then extreme ones.
_DISTANCES = {
    "int": (("0", "1", "2", "5", "3::int8"), ("32767::int2", "9223372036854775807", "-1")),
    "float": (("0", "0.25", "0.1", "2"), ("'infinity'", "1e308", "'NaN'", "-1")),
    "numeric": (("0", "0.25", "1", "1.005"), ("'infinity'", "1e40", "'NaN'", "-0.5")),
    **dict.fromkeys(
        ("date", "timestamp", "timestamptz", "time", "interval"),
        (tuple(f"interval '{text}'" for text in _INTERVALS), ("'300000 years'", "'-1 day'")),
    ),
}
#: The server adds an offset to a position unchecked, and fails an assertion if that overflows.
_COUNTS = (("0", "1", "1", "2", "3", "7", "20"), ("1000", str(2**62), "-1", "null"))
#: The server may aggregate each row's frame afresh, which for more rows takes too long.
_MOST_ROWS_FOR_ANY_FRAME = 400


@dataclass(frozen=True)
class _Window:
    name: str
    definition: Sql
    #: Whether its frames have few rows.
    is_narrow: bool
    #: False if each row may start a long frame of its own.
    is_cheap: bool


class Windows(Ordered):
    def body(self, source: Sql) -> Sql:
        rng, draft = self.rng, self.draft
        self.is_small = draft.size <= _MOST_ROWS_FOR_ANY_FRAME and not draft.joins
        windows: list[_Window] = []
        for place in range(rng.choice((1, 1, 1, 2, 2, 3))):
            windows.append(self._window(f"w{place + 1}", shares=bool(place) and self.chance(0.5)))
        calls = [self._call(w) for w in windows for _ in range(rng.choice((1, 1, 2, 3)))]
        others = [self.targets()] if self.chance(0.3) else []
        bounded = self.chance(0.25)
        if bounded:
            calls.append(sql(f"{rng.choice(_MONOTONIC)} over {rng.choice(windows).name} as place"))
        definitions = listed(sql(f"{w.name} as (", w.definition, ")") for w in windows)
        shown = listed([*self.ids, *others, *calls])
        query = sql("select ", shown, source, " window ", definitions)
        if bounded:
            test = rng.choice(("<=", "<=", "<", "=", ">"))
            bound = optional(f" where place {test} ", number(0, rng.choice((3, 3, 40))))
            query = sql("select * from (", query, ") as r", bound)
        elif self.chance(0.1):
            query = sql(query, optional(" order by ", self.directed(self.key())))
        return sql(query, self.limit(0.2, is_sorted=False))

    def _window(self, name: str, *, shares: bool) -> _Window:
        """One that `shares` has the keys of the last, and needs no sort of its own."""
        rng = self.rng
        if not shares:
            self._choose_keys()
        modes = ["", "rows", "rows", "rows", "range", *["groups"] * 2 * bool(self.order)]
        mode = "range" if self.distances and self.chance(0.7) else rng.choice(modes)
        keys = [
            optional(clause, listed(items))
            for clause, items in (("partition by ", self.partition), (" order by ", self.order))
            if items
        ]
        if not mode:
            return _Window(name, sql(*keys), is_narrow=False, is_cheap=True)
        offsets = self.distances if mode == "range" else _COUNTS
        places = (0, 1, 1, 2, 3, 4) if offsets else (0, 2, 4)
        start = rng.choice([place for place in places if place < 4])
        end = rng.choice([place for place in places if place >= max(start, 1)])
        first, last = (self._bound(place, offsets) for place in (start, end))
        excludes = self.is_small and self.chance(0.08)
        exclusion = optional(f" exclude {rng.choice(_EXCLUSIONS)}") if excludes else sql()
        frame = optional(f" {mode} between ", first, " and ", last, exclusion)
        is_narrow = mode == "rows" and start > 0 and end < 4
        return _Window(name, sql(*keys, frame), is_narrow, is_cheap=start == 0 or end < 4)

    def _choose_keys(self) -> None:
        rng, presorted = self.rng, list(map(sql, self.source.order))
        count = 0 if presorted else rng.choice((0, 1, 1, 1, 2))
        self.partition = [self.key() for _ in range(count)]
        self.distances = None
        measured = [reference for reference in self.make.scope if reference.family in _DISTANCES]
        if measured and not presorted and self.chance(0.3):
            key = rng.choice(measured)
            self.order, self.distances = [self.directed(key.text)], _DISTANCES[key.family]
        else:
            count = rng.choice((0, 1, 1, 1, 2, 3))
            self.order = presorted + [self.directed(self.key()) for _ in range(count)]

    def _bound(self, place: int, offsets: tuple[tuple[str, ...], tuple[str, ...]] | None) -> Sql:
        if place % 2 == 0 or not offsets:
            return sql(_BOUNDS[place])
        (ordinary, extreme), wildness = offsets, 0.08 * self.is_small
        if offsets is _COUNTS and self.rescan in ("rows", "limit") and self.chance(0.5):
            return sql(f"o.n {_BOUNDS[place]}")
        return sql(
            lambda rng: rng.choice(extreme if rng.random() < wildness else ordinary),
            f" {_BOUNDS[place]}",
        )

    def _call(self, window: _Window) -> Sql:
        kind = self.rng.choice(("ranking", "value", "aggregate", "aggregate"))
        if kind == "aggregate":
            call = self._aggregate(window)
        else:
            call = self._value() if kind == "value" else self._ranking()
        return sql(call, f" over {window.name}")

    def _ranking(self) -> Sql:
        if self.chance(0.8):
            return sql(self.rng.choice(_RANKING))
        return sql("ntile(", self._count(1, self.rng.choice((7, self.draft.size))), ")")

    def _count(self, low: int, high: int) -> Sql:
        if self.chance(0.2):
            return sql(f"nullif({self.ids[0]} % 7, 5) + {low}")
        return sql(number(low, high))

    def _value(self) -> Sql:
        rng = self.rng
        value = self.make.any(rng.choice((0, 0, 1, 2)))
        if self.chance(0.04):  # which leaves the node to the server
            return sql("nth_value(", value, ", ", self._count(1, 4), ")")
        if self.chance(0.4):
            return sql(rng.choice(("first_value(", "last_value(")), value, ")")
        default = self.make.of(str(value.family), 0) if self.chance(0.7) else sql("null")
        rest = optional(", ", default) if self.chance(0.4) else sql()
        offset = self._count(-2, rng.choice((3, 3, 40, self.draft.size)))
        more = optional(", ", offset, rest) if self.chance(0.6) else sql()
        return sql(rng.choice(("lag(", "lead(")), value, more, ")")

    def _aggregate(self, window: _Window) -> Sql:
        rng, column = self.rng, self.column()
        if not (window.is_cheap or self.is_small):  # These can take a row out again.
            call = self.make.expand("«count¦sum¦avg»({int})", None, rng.choice((1, 2)))
        elif column.family in (*_DISTANCES, "text") and self.chance(0.25):
            call = sql(rng.choice(("min(", "max(")), column.sql(), ")")
        else:
            lists = window.is_narrow or (self.is_small and self.draft.size <= 60)
            call = self.make.window_aggregate(rng.choice((0, 0, 1, 2)), lists=lists)
        if self.chance(0.25):
            return sql(call, optional(" filter (where ", self.make.condition(1), ")"))
        return call
