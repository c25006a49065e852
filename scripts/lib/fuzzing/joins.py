"""Random trees of joins, with other nodes between their scans, their joins and what is above them.

The tables are first linked into a tree by keys.py. Each link then merges the two sources that hold
its tables. In the links' own order that gives a chain of joins, and in another a bushy tree.
"""

from collections.abc import Sequence
from dataclasses import replace
from random import Random

from fuzzing.draft import Draft
from fuzzing.expressions import Expressions, Reference
from fuzzing.indexes import with_key_indexes
from fuzzing.keys import Key, Link, link_tables
from fuzzing.schema import Column, Table
from fuzzing.source import Source, table_source
from fuzzing.tree import Sql, listed, number, optional, sql
from fuzzing.values import FAMILIES

_KINDS = ("inner", "inner", "inner", "left", "left", "right", "full")
_PARTITIONWISE = ("enable_partitionwise_join = on", "enable_partitionwise_aggregate = on")


def join(draft: Draft, tables: Sequence[Table], most_rows: int) -> Source:
    """It adds the tables, with their keys, to the draft. The first stays in scope."""
    rng, later = draft.rng, range(1, len(tables))
    form = rng.choice(("star", "star", "chain", "any", *["pairs"] * 3 * (len(tables) > 3)))
    parents = [_parent(rng, form, child) for child in later]
    linked, links = link_tables(rng, _varied(draft, tables), parents, most_rows)
    if draft.focus == "indexes":
        linked = [with_key_indexes(draft, table) for table in linked]
    draft.tables, draft.joins = (*draft.tables, *linked), True
    _choose_settings(draft, as_written=form == "pairs" or draft.chance(0.35))
    if form == "pairs":
        links = links[::2] + links[1::2]
    elif draft.chance(0.4):
        rng.shuffle(links)
    return _Tree(draft, linked).merge(links)


def _parent(rng: Random, form: str, child: int) -> int:
    """Pairs that are joined first, and then to each other, make a bushy tree."""
    if form == "chain" or (form == "pairs" and child % 2):
        return child - 1
    return 0 if form == "star" else rng.randrange(child)


def _varied(draft: Draft, tables: Sequence[Table]) -> list[Table]:
    """The planner hashes the smaller side, so sizes decide which table's rows probe the others."""
    first, *others = tables
    if draft.chance(0.15) and not draft.may_spill:
        first = replace(first, rows=first.rows[: len(first.rows) // 5 + 6])
    elif draft.chance(0.2 if draft.may_spill else 0.5):
        others = [
            replace(t, rows=t.rows[: len(t.rows) // draft.rng.randint(2, 6) + 6]) for t in others
        ]
    if draft.chance(0.08):
        draft.settings += _PARTITIONWISE
        return [replace(table, partitioned=True) for table in (first, *others)]
    return [first, *others]


def _choose_settings(draft: Draft, *, as_written: bool) -> None:
    if draft.focus != "indexes":
        merges = not draft.joins_only and draft.chance(0.1)
        draft.disable("nestloop", "hashjoin" if merges else "mergejoin")
    elif draft.chance(0.2):
        draft.disable("hashjoin", "nestloop", "sort")
    else:
        others = ("seqscan", "bitmapscan", "memoize", "material", "hashjoin", "hashjoin")
        draft.disable("mergejoin", *(method for method in others if draft.chance(0.6)))
    draft.settings += ["join_collapse_limit = 1"] * as_written
    if draft.parallel and draft.chance(0.2):
        draft.disable("parallel_hash")


class _Tree:
    def __init__(self, draft: Draft, tables: Sequence[Table]) -> None:
        self.draft, self.rng, self.chance = draft, draft.rng, draft.chance
        #: How likely each table and each join is to be put in a subquery.
        self.wrapping = self.rng.choice((0, 0, 0.15, 0.4))
        #: How likely each key is to be computed, and each join to have a filter.
        self.computing = self.rng.choice((0, 0.15, 0.5))
        self.filtering = self.rng.choice((0, 0.2, 0.6))
        self.subqueries = 0
        #: By the name of each table, the source that holds it so far.
        self.holders = {table.name: self._wrapped(table_source(table), table) for table in tables}

    def merge(self, links: list[Link]) -> Source:
        for place, link in enumerate(links):
            parent, child = self.holders[link.parent], self.holders[link.child]
            inner = {name for name, holder in self.holders.items() if holder is child}
            outer = {name for name, holder in self.holders.items() if holder is parent}
            # EXISTS hides its tables, so no later link may need them.
            may_hide = not any({later.parent, later.child} & inner for later in links[place + 1 :])
            on = self._condition(link, parent, child)
            combine = self._exists if may_hide and self.chance(0.3) else self._join
            merged = self._wrapped(combine(parent, child, on))
            self.holders |= dict.fromkeys(inner | outer, merged)
        return merged

    def _join(self, parent: Source, child: Source, on: Sql) -> Source:
        left, right = (child, parent) if self.chance(0.15) else (parent, child)
        # Each ON belongs to the nearest JOIN that lacks one, so nesting needs no parentheses.
        joined = optional(f" {self.rng.choice(_KINDS)} join ", right.clause, " on ", on)
        conditions = parent.conditions + child.conditions
        return Source(sql(left.clause, joined), parent.columns | child.columns, conditions)

    def _exists(self, parent: Source, child: Source, on: Sql) -> Source:
        negated = self.chance(0.45)
        if not negated and (self.draft.may_spill or self.chance(0.15)):
            # The planner could make the inner side unique by hashing, and a spill reorder the join.
            self.draft.disable("hashagg")
        where = listed([on, *child.conditions], " and ")
        test = sql("not " * negated, "exists (select from ", child.clause, " where ", where, ")")
        return replace(parent, conditions=[*parent.conditions, test])

    def _condition(self, link: Link, parent: Source, child: Source) -> Sql:
        def sides(column: str) -> tuple[Reference, Reference]:
            return parent.columns[f"{link.parent}.{column}"], child.columns[
                f"{link.child}.{column}"
            ]

        first, *terms = (self._equality(key, *sides(key.column)) for key in link.keys)
        if self.chance(self.filtering):
            terms.append(self._filter(parent, child, *sides("id")))
        # The first key bounds the join, so it stays as the query shrinks.
        return sql(first, *(optional(" and ", term) for term in terms))

    def _equality(self, key: Key, *sides: Reference) -> Sql:
        rng, texts = self.rng, [side.text for side in sides]
        if self.chance(self.computing / 3):
            one = rng.randrange(2)
            column = sides[one].column
            literal = Expressions(rng, sides).literal(column.type.family, column)
            changed = sql(f"{rng.choice(('coalesce', 'nullif'))}({texts[one]}, ", literal, ")")
            return sql(changed, f" = {texts[1 - one]}")
        # Whether a parallel join reads a row at all can depend on timing, so it must not raise.
        rules = key.kind.computed + key.kind.raising * (not self.draft.parallel)
        rule = rng.choice(rules) if rules and self.chance(self.computing) else "@"
        return sql(" = ".join(rule.replace("@", text) for text in texts))

    def _filter(self, parent: Source, child: Source, a: Reference, b: Reference) -> Sql:
        """Most random conditions read one side, and hold for few rows."""
        rng, draft = self.rng, self.draft
        pairs = [(x, y) for x in parent.scope for y in child.scope if x.family == y.family]
        x, y = rng.choice(pairs)
        make = Expressions(rng, parent.scope + child.scope, noisy=draft.noisy)
        some = sql(f"({a.text} + {b.text}) % ", number(2, 5), " > 0")
        any_ = make.condition(0 if draft.parallel else 1)
        compared = sql(
            f"{x.text} {rng.choice(('=', '<>', '<=', '>', 'is distinct from'))} {y.text}"
        )
        return rng.choice((some, compared, any_, sql("(", any_, " or ", some, ")")))

    def _wrapped(self, source: Source, table: Table | None = None) -> Source:
        """Now and then, the same source as a subquery. `table` is given if it is only that."""
        if not self.chance(self.wrapping):
            return source
        self.subqueries += 1
        alias = table.name if table else f"j{self.subqueries}"
        targets, columns = ([sql("*")], source.columns) if table else self._renamed(source, alias)
        if self.chance(0.4):
            name, value = f"e{self.subqueries}", self._computed(source)
            type_ = replace(FAMILIES[str(value.family)][0], canonical=False)
            targets.append(sql(value, f" as {name}"))
            columns = columns | {name: Reference(f"{alias}.{name}", Column(name, type_, 40))}
        body = self._subquery(source, sql("select ", listed(targets), " from ", source.clause))
        # A table's family lets it take its subquery's place as the query shrinks.
        family = source.clause.family if table else None
        return Source(sql("(", body, f") as {alias}", family=family), columns)

    def _renamed(self, source: Source, alias: str) -> tuple[list[Sql], dict[str, Reference]]:
        """The columns that joins and settings' readers need, and a few of the others."""
        spare = [name for name, r in source.columns.items() if r.column.name[1:].isdigit()]
        left_out = self.rng.sample(spare, max(len(spare) - 6, 0))
        targets, columns = [], {}
        for name, reference in source.columns.items():
            if name not in left_out:
                label = name.replace(".", "_")
                targets.append(sql(f"{reference.text} as {label}"))
                columns[name] = replace(reference, text=f"{alias}.{label}")
        return targets, columns

    def _computed(self, source: Source) -> Sql:
        if self.draft.parallel:
            return sql(f"({source.id} * 2 + 1)", family="int")
        return Expressions(self.rng, source.scope, noisy=self.draft.noisy).any(1)

    def _subquery(self, source: Source, select: Sql) -> Sql:
        def where(*more: Sql) -> Sql:
            conditions = [*source.conditions, *more]
            return sql(
                select, optional(" where ", listed(conditions, " and ")) if conditions else ""
            )

        fence = optional(" offset 0") if self.chance(0.7) else sql()
        match self.rng.choice(("plain", "filter", "once", "union", "union", "limit")):
            case "filter":
                return sql(where(sql(f"{source.id} % ", number(2, 9), " > 0")), fence)
            case "once":
                return sql(where(sql("(select ", number(0, 9), ") > 0")), fence)
            case "union":
                test = f"({source.id} % {self.rng.randint(2, 4)} = 0)"
                rest = optional(" union all ", where(sql(f"{test} is not true")))
                return sql(where(sql(test)), rest)
            case "limit" if not self.draft.parallel:
                rows = number(self.draft.size // 4, self.draft.size)
                return sql(where(), " limit ", rows, " offset ", number(0, 2))
            case _:
                return sql(where(), optional(" offset 0"))
