"""Random expressions and aggregates over the columns in scope.

In a rule, {family} is an expression, {family!} a literal, and «a¦b» a choice that is made once for
the shape. A rule applies if a column in scope has the family of its first expression.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from fuzzing import functions
from fuzzing.schema import Column
from fuzzing.tree import Slot, Sql, listed, optional, sql
from fuzzing.values import FAMILIES, ZERO_BYTE, Type, quote

_COMPARE = "«=¦<>¦<¦<=¦>¦>=»"
_UNITS = "year¦quarter¦month¦week¦day¦hour¦minute¦second"
_DAY_FIELDS = "year¦quarter¦month¦week¦day¦dow¦isodow¦doy¦epoch¦century"
_INTEGER = "«int2¦int4¦int8¦int8»"
_NUMERIC = "numeric«¦(6,2)¦(10,0)¦(12,4)¦(18,2)¦(19,1)¦(38,6)¦(38,18)¦(65,30)¦(40,20)¦(8,-1)»"

_RULES = {
    "int": (
        *["({int} «+¦-¦*» {int})"] * 3,
        "({int} «/¦%» nullif({int}, 0))",
        "({int} «/¦%¦&¦|¦#» {int})",
        "«abs¦-»({int})",
        f"{{int}}::{_INTEGER}",
        f"{{numeric}}::{_INTEGER}",
        f"{{float}}::{_INTEGER}",
        "{bool}::int4",
        "({date} - {date})",
        "«length¦octet_length¦ascii»({text})",
        "«octet_length¦pg_column_size»({text})",
        "pg_column_size({numeric})",
        "({array})[«1¦2»]",
    ),
    "float": (
        *["({float} «+¦-¦*» {float})"] * 2,
        "({float} / «{float}¦nullif({float}, 0)»)",
        "({float} «+¦*» «{int}¦{numeric}»)",
        "«abs¦-¦floor»({float})",
        "{float}::«float4¦float8»",
        "{int}::«float4¦float8»",
        "{numeric}::float8",
        f"date_part('«{_UNITS}¦dow¦doy¦epoch»', {{timestamp}})",
        f"date_part('«{_UNITS}¦dow¦doy¦epoch»', {{timestamptz}})",
        f"date_part('«{_DAY_FIELDS}»', {{date}})",
    ),
    "numeric": (
        *["({numeric} «+¦-¦*» {numeric})"] * 5,
        "({numeric} * {numeric})",
        "({numeric} «+¦-¦*» {int})",
        "({numeric} * (1 «+¦-» {numeric}))",
        "({numeric} «/¦%» nullif({numeric}, 0))",
        "«abs¦-¦ceil»({numeric})",
        *["«round¦trunc»({numeric}«¦, 0¦, 1¦, 2¦, 5¦, 20¦, -1¦, -3»)"] * 2,
        *[f"{{numeric}}::{_NUMERIC}"] * 2,
        f"{{int}}::{_NUMERIC}",
        f"extract(«{_DAY_FIELDS}» from {{date}})",
        f"extract(«{_UNITS}¦dow¦isodow¦doy¦epoch» from {{timestamp}})",
        f"extract(«{_UNITS}¦dow¦isodow¦doy¦epoch» from {{timestamptz}})",
    ),
    "text": (
        "({text} || {text})",
        f"({{text}} || {ZERO_BYTE})",
        "array[{text}]::text",
        "«upper¦lower¦rtrim»({text})",
        "«left¦right»({text}, «1¦2¦9»)",
        "{text}::«text¦varchar¦varchar(3)¦char(4)»",
        *(f"{{{family}}}::«text¦varchar»" for family in FAMILIES if family != "text"),
    ),
    "date": ("({date} «+¦-» {int}::int4)", "{timestamp}::date", "{timestamptz}::date"),
    "timestamp": (
        "({timestamp} «+¦-» «{interval}¦{interval!}»)",
        "({date} «+¦-» «{interval}¦{interval!}»)",
        f"date_trunc('«{_UNITS}¦decade»', {{timestamp}})",
        "{date}::timestamp",
        "{timestamptz}::timestamp",
    ),
    "timestamptz": (
        "({timestamptz} «+¦-» «{interval}¦{interval!}»)",
        f"date_trunc('«{_UNITS}»', {{timestamptz}})",
        f"date_trunc('«{_UNITS}»', {{date}})",
        "{date}::timestamptz",
        "{timestamp}::timestamptz",
    ),
    "time": ("{timestamp}::time", "({time} + {interval})"),
    "interval": ("({timestamp} - {timestamp})", "({timestamptz} - {timestamptz})", "-({interval})"),
    "array": ("array[{int}::int4, {int}::int4]",),
}
_CONDITIONS = (
    f"({{int}} {_COMPARE} «{{numeric}}¦{{float}}»)",
    f"({{date}} {_COMPARE} «{{timestamp}}¦{{timestamptz}}»)",
    f"({{timestamp}} {_COMPARE} «{{date}}¦{{timestamptz}}»)",
    f"({{timestamptz}} {_COMPARE} «{{date}}¦{{timestamp}}»)",
    "({bool} «and¦or¦or» {bool})",
    "({bool} «and¦or» {bool} «and¦or» {bool})",
    "(not {bool})",
    "({bool} is «¦not »«true¦false¦unknown»)",
)
# In these, T is any one family.
_PREDICATES = (
    *[f"({{T}} {_COMPARE} {{T}})"] * 4,
    "({T} «¦not »between {T!} and {T!})",
    "({T} is «¦not »null)",
    "({T} is «¦not »distinct from {T})",
    "({T} «¦not »in ({T}, {T}, {T}))",
)
_GENERIC = (
    "case when {bool} then {T} else {T} end",
    "case when {bool} then {T} when {bool} then {T} end",
    "case {int} when {int!} then {T} when {int} then {T} else {T} end",
    "«coalesce¦coalesce¦nullif¦greatest¦least»({T}, {T})",
)
# Their results do not depend on the order of the rows.
_AGGREGATES = (
    "count(*)",
    *["«sum¦sum¦avg»({numeric})"] * 4,
    *["«sum¦avg¦min¦max»({int})"] * 2,
    "«variance¦stddev¦var_pop¦stddev_pop»({int})",
    "«variance¦stddev¦var_pop¦stddev_pop»({numeric})",
    "«bool_and¦bool_or¦every»({bool})",
    *(f"«min¦max»({{{family}}})" for family in ("date", "timestamp", "timestamptz", "time")),
)
_AGGREGATES_OF_ORDERED_ROWS = (
    *["«sum¦avg¦sum¦stddev»({float})"] * 2,
    *(f"«min¦max»({{{family}}})" for family in ("numeric", "numeric", "float", "text")),
    "string_agg({text}, ',')",
    "array_agg({int}«¦ order by {int}»)",
    "«string_agg({text}, {text})¦array_agg({text})¦array_agg({numeric})»",
    "«corr¦covar_samp¦regr_slope¦regr_sxx¦regr_r2»({float}, {float})",
    "sum({interval})",
)
_RANKED = ("int", "numeric", "float", "date")
_ORDERED_SET = "«mode()¦percentile_disc(0.5)¦percentile_disc(array[1, 0, null, 0.31])»"
_CONTINUOUS = "percentile_cont(«0.5¦0.93¦array[0.75, 0.25, 0.251]»)"
_DISTINCT_AGGREGATES = (
    "«sum¦avg»(distinct {int})",
    "«sum¦avg¦array_agg»(distinct {numeric})",
    "«sum¦array_agg»(distinct {float})",
    "array_agg(distinct {text})",
    "string_agg(distinct {text}, ',')",
    *(f"{_ORDERED_SET} within group (order by {{{family}}}«¦ desc»)" for family in _RANKED),
    *(f"mode() within group (order by {{{family}}}«¦ desc»)" for family in ("text", "uuid")),
    *(f"{_CONTINUOUS} within group (order by {{{family}}}«¦ desc»)" for family in _RANKED[:3]),
)
_PLACE = re.compile(r"\{(\w+)(!?)\}")
_LIKE_SHAPES = ("@%", "%@", "%@%", "@%@", "%@%@%", "@_%", "%", "@", "%\\%%", "%\\\\", "@%@%@")


@dataclass(frozen=True)
class Reference:
    text: str
    column: Column

    @property
    def family(self) -> str:
        return self.column.type.family

    def sql(self) -> Sql:
        return sql(self.text, family=self.family)


class Expressions:
    def __init__(
        self, rng: Random, scope: Sequence[Reference], *, noisy: bool = False, calls: bool = False
    ) -> None:
        """With `noisy`, some values pass through a function that raises notices.

        With `calls`, many of the rules are those of functions.py.
        """
        self.calls = calls
        self.rng = rng
        self.scope = scope
        self.noisy = noisy
        self.families = {"bool", *(reference.family for reference in scope)}

    def column(self, family: str | None = None) -> Reference:
        return self.rng.choice([r for r in self.scope if family in (None, r.family)])

    def any(self, depth: int) -> Sql:
        family = self.rng.choice(list(_RULES)) if self.rng.random() < 0.3 else self.column().family
        return self.of(family if depth and self._rules(family) else self.column().family, depth)

    def of(self, family: str, depth: int) -> Sql:
        """An expression that reads a column, if that is possible."""
        rng = self.rng
        if self.noisy and rng.random() < 0.12:
            return sql("noisy(", self.of(family, depth), ")", family=family)
        if family == "bool":
            return self.condition(depth)
        rules, at_hand = self._rules(family), family in self.families
        if at_hand and depth > 0 and rng.random() < 0.2:
            return self.expand(rng.choice(_GENERIC).replace("{T", "{" + family), family, depth)
        if rules and depth > 0:
            return self.expand(rng.choice(rules), family, depth)
        return self.column(family).sql() if at_hand else self.literal(family)

    def condition(self, depth: int) -> Sql:
        rng, subject = self.rng, self.column()
        family, chance = subject.family, rng.random()
        if self.calls and depth > 0 and rng.random() < 0.5:
            return self.expand(rng.choice(self._usable(functions.CONDITIONS)), "bool", depth)
        if family == "bool" and chance < 0.7:
            return subject.sql()
        if depth > 0 and chance < 0.35:
            return self.expand(rng.choice(self._usable(_CONDITIONS)), "bool", depth)
        if subject.column.type.toasted and chance > 0.6:
            return self._in_list(subject, subject.sql())
        if family == "text" and chance > 0.6:
            operator = rng.choice((" like ", " like ", " not like ", " ilike "))
            return sql("(", self.of("text", depth - 1), operator, self._like(), ")", family="bool")
        if family not in ("array", "bool") and rng.random() < 0.2:
            return self._in_list(subject, self.of(family, depth - 1))
        if family == "bool":
            return sql("(", subject.sql(), " <> ", self.literal("bool"), ")", family="bool")
        return self.expand(rng.choice(_PREDICATES).replace("{T", "{" + family), "bool", depth)

    def aggregate(self, depth: int, *, any_order: bool, distinct: bool) -> Sql:
        """With `any_order`, one that has the same result for any order of its rows."""
        rng = self.rng
        count = f"count({'distinct ' * distinct}{{{self.column().family}}})"
        if distinct:
            rules = [count] * 6 + ([] if any_order else self._usable(_DISTINCT_AGGREGATES))
        else:
            rules = [count, *self._usable(_AGGREGATES)]
            rules += [] if any_order else self._usable(_AGGREGATES_OF_ORDERED_ROWS)
            if self.calls:
                rules += self._usable(functions.AGGREGATES) * 2
                rules += [] if any_order else self._usable(functions.AGGREGATES_OF_ORDERED_ROWS)
        call = self.expand(rng.choice(rules), None, depth + 1)
        if rng.random() < 0.15:
            return sql(call, optional(" filter (where ", self.condition(0), ")"))
        return call

    def window_aggregate(self, depth: int, *, lists: bool) -> Sql:
        """With `lists`, it may be one whose result grows with its frame."""
        rules = [f"count({{{self.column().family}}})"]
        rules += self._usable((*_AGGREGATES, *_AGGREGATES_OF_ORDERED_ROWS))
        rules = [rule for rule in rules if "order by" not in rule and (lists or "_agg" not in rule)]
        return self.expand(self.rng.choice(rules), None, depth + 1)

    def literal(self, family: str, like: Column | None = None) -> Sql:
        """A slot for values that are often those of a column."""
        rng = self.rng
        if like is None and any(reference.family == family for reference in self.scope):
            like = self.column(family).column
        type_ = like.type if like and rng.random() < 0.7 else rng.choice(FAMILIES[family])
        slot = self._slot(type_, like.spread if like else 40, rng.choice((0, 0, 0, 0.2)))
        if rng.random() < 0.08:  # which makes it a parameter
            return sql("(select ", sql(slot, family=family), ")", family=family)
        return sql(slot, family=family)

    def _in_list(self, like: Reference, value: Sql) -> Sql:
        rng = self.rng
        lengths = (2, 4, 5, 8, 9, 20, *((70, 70, 300) if like.family in ("numeric", "int") else ()))
        slot = self._slot(like.column.type, like.column.spread, rng.choice((0, 0, 0.1)))
        items: list[Slot | str] = [slot] * rng.choice(lengths)
        items += ["null"] * (rng.random() < 0.2)
        operator = rng.choice((" in (", " in (", " not in ("))
        return sql("(", value, operator, listed(items), "))", family="bool")

    def _slot(self, type_: Type, spread: int, wildness: float) -> Slot:
        name = type_.name.partition(" collate ")[0]
        # A few extremes only, as each may need a kernel of its own.
        edges = self.rng.choices(type_.edges, k=2)
        unit = self.rng.randrange(5)

        def draw(rng: Random) -> str:
            if rng.random() < wildness:
                return f"{quote(rng.choice(edges))}::{name}"
            if type_.family == "interval":
                return f"{quote(type_.ordinary(rng.randint(-9, 9) * 5 + unit))}::interval"
            if name == "numeric":
                return f"({rng.randint(-spread // 4, spread) / 4:.{unit}f}::numeric)"
            return f"{quote(type_.draw(rng, spread, 0))}::{name}"

        return draw

    def _like(self) -> Slot:
        first, *rest = self.rng.choice(_LIKE_SHAPES).split("@")
        pieces = self.rng.choice(("abc1 ", "abc1 ", ("ab", "bc", "é", "b "), ("abcdefgh", "a" * 8)))
        end = f" || {ZERO_BYTE} || '%'" * (self.rng.random() < 0.1)
        return lambda rng: quote(first + "".join(rng.choice(pieces) + part for part in rest)) + end

    def _rules(self, family: str) -> list[str]:
        more = functions.RULES.get(family, ()) if self.calls else ()
        return self._usable((*_RULES.get(family, ()), *more * 3))

    def _usable(self, rules: Sequence[str]) -> list[str]:
        return [r for r in rules if not (first := _PLACE.search(r)) or first[1] in self.families]

    def expand(self, rule: str, family: str | None, depth: int) -> Sql:
        rng = self.rng
        rule = re.sub("«(.*?)»", lambda choice: rng.choice(choice[1].split("¦")), rule)
        text, *rest = _PLACE.split(rule)
        parts: list[str | Sql] = [text]
        for wanted, literal, after in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
            if literal or (len(parts) > 1 and wanted != "bool" and rng.random() < 0.45):
                parts += [self.literal(wanted), after]
            else:
                parts += [self.of(wanted, depth - rng.choice((1, 1, 2))), after]
        # A sign binds less tightly than a cast that may follow.
        return sql("(", *parts, ")", family=family) if text == "-(" else sql(*parts, family=family)
