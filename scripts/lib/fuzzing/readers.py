"""Expressions that read a setting, alone or beside a call that changes it.

Their values show whether a kernel evaluates something earlier, later, or more or less often than
the interpreter does.
"""

import re

from fuzzing.expressions import Expressions
from fuzzing.settings import UNSEEN, Changing
from fuzzing.tree import Sql, optional, sql

# R is one expression that reads the setting, wherever it stands. L is a literal of its family.
# T changes the setting and returns one of the two, and U does so and returns a literal. The
# result's family is R's unless it is given.
_PATTERNS = (
    *[("case R when U then 1 when R then 2 else 3 end", "int")] * 2,
    ("case R when T then 1 when R then 2 when L then 3 else 4 end", "int"),
    ("case T when R then 1 when T then 2 else 3 end", "int"),
    ("case when R = T then R else R end", None),
    ("nullif(R, U)", None),
    ("nullif(T, R)", None),
    ("coalesce(nullif(T, L), R)", None),
    ("greatest(R, T, R)", None),
    ("T", None),
    ("(R in (U, R, L))::int4", "int"),
    ("(R not in (L, T, L))::int4", "int"),
    ("(R between T and R)::int4", "int"),
    ("((R is distinct from T)::int4 + (R < L)::int4 * 2)", "int"),
    ("(R::text || T::text || R::text)", "text"),
)
_AGGREGATES = ("min(", "max(", "count(distinct ", "count(distinct ", "array_agg(distinct ")


class Readers:
    def __init__(self, make: Expressions, setting: Changing, *, changes: bool) -> None:
        """With `changes`, the expressions change the setting too."""
        self.make, self.rng = make, make.rng
        self.setting = setting
        self.changes = changes

    def expression(self) -> Sql:
        rule, family = self.rng.choice(self.setting.readers)
        reader = self.make.expand(rule, family, 1)
        if not self.changes or self.rng.random() < 0.25:
            return reader
        pattern, result = self.rng.choice(_PATTERNS)

        def part(piece: str) -> str | Sql:
            if piece in ("T", "U"):
                return self._changing(part(self.rng.choice("RRL") if piece == "T" else "L"), family)
            return reader if piece == "R" else self.make.literal(family) if piece == "L" else piece

        return sql(*map(part, re.split("([RLTU])", pattern)), family=result or family)

    def condition(self) -> Sql:
        value = self.expression()
        bound = self.make.literal(str(value.family))
        return sql("(", value, self.rng.choice((" > ", " <> ", " <= ")), bound, ")", family="bool")

    def aggregate(self) -> Sql:
        call = sql(self.rng.choice(_AGGREGATES), self.expression(), ")")
        if self.rng.random() < 0.15:
            return sql(call, optional(" filter (where ", self.condition(), ")"))
        return call

    def _changing(self, value: str | Sql, family: str) -> Sql:
        rng = self.rng
        setting = self.setting if rng.random() < 0.85 else rng.choice(UNSEEN)
        first, second = rng.sample(setting.values, 2)
        if rng.random() < 0.6:
            return sql("turn(", value, f", '{setting.name}', '{first}', '{second}')", family=family)
        # A built-in function, unlike one in PL/pgSQL, is one that specjit could think it knows.
        choice = sql("case when ", self.make.condition(0), f" then '{first}' else '{second}' end")
        call = sql(f"set_config('{setting.name}', ", choice, ", true)")
        return sql("case when ", call, " <> '' then ", value, " end", family=family)
