"""Random FROM clauses: a scan, an index search, joins, or a subquery that runs many times."""

from dataclasses import dataclass, field, replace

from fuzzing.draft import LARGE, Draft
from fuzzing.expressions import Expressions, Reference
from fuzzing.schema import Column, Table, with_index
from fuzzing.tree import Slot, Sql, listed, number, optional, sql
from fuzzing.values import FAMILIES, quote

_JOINS = ("inner", "inner", "left", "right", "full")


@dataclass
class Source:
    clause: Sql
    scope: list[Reference]
    #: Those that belong in the WHERE clause.
    conditions: list[Sql] = field(default_factory=list)


def random_source(draft: Draft) -> Source:
    """It also gives the draft its tables."""
    kinds = [_scan] * 5 + [_join] * 4
    if not draft.parallel and draft.size <= LARGE:
        kinds += [_rescan] * 3 + [_search] * (0 if draft.may_spill else 2)
    return draft.rng.choice(kinds)(draft)


def _references(*tables: Table) -> list[Reference]:
    return [Reference(f"{t.name}.{c.name}", c) for t in tables for c in t.visible]


def _scan(draft: Draft) -> Source:
    draft.tables = draft.new_tables(1)
    return Source(sql("t"), _references(*draft.tables))


def _search(draft: Draft) -> Source:
    rng = draft.rng
    size = rng.choice((draft.size, draft.size, 900))  # which needs several leaves
    table = with_index(rng, *draft.new_tables(1, size))
    draft.tables, draft.noisy = (table,), draft.noisy and size == draft.size
    draft.disable("seqscan", rng.choice(("bitmapscan",) * 4 + ("indexscan",)))
    make, columns = Expressions(rng, _references(table)), table.indexes[0].columns
    *leading, last = columns[: rng.randint(1, len(columns))]
    ranges = (["="], ["="], ["<"], ["<="], [">"], [">="], [">", "<="], [">=", "<"])
    keys = [(column, "=") for column in leading] + [(last, op) for op in rng.choice(ranges)]

    def key(column: Column) -> Slot | Sql:
        stored = [value for row in table.rows if (value := row[column.name]) is not None]
        if stored and draft.chance(0.6):
            return lambda rng: quote(rng.choice(stored))
        return make.literal(column.type.family, column)

    conditions = [sql(f"t.{column.name} {op} ", key(column)) for column, op in keys]
    covered = [reference for reference in make.scope if reference.column in columns]
    index_only = not draft.read and draft.chance(0.25)
    return Source(sql("t"), covered if index_only else list(make.scope), conditions)


def _keys(draft: Draft, left: Table, right: Table) -> Sql:
    # The repeats in k multiply with each join, and large tables would have too many.
    unique = draft.size > LARGE or right.name > ("u" if draft.may_spill else "v")
    key = "id" if unique or draft.chance(0.1) else "k"
    keys = [sql(f"{left.name}.{key} = {right.name}.{key}")]
    pairs = [(a, b) for a in _references(left) for b in _references(right)]
    if draft.chance(0.3 if right.name == "u" else 0.1):
        a, b = draft.rng.choice([(a, b) for a, b in pairs if a.family == b.family])
        keys.append(sql(f"{a.text} = {b.text}"))
    # Whether a parallel join reads a row at all can depend on timing, so it must not raise.
    if draft.chance(0.3) and not draft.parallel:
        make = Expressions(draft.rng, _references(left, right), noisy=draft.noisy)
        keys.append(make.condition(1))
    return listed(keys, " and ")


def _join(draft: Draft) -> Source:
    rng = draft.rng
    draft.tables = draft.new_tables(2 if draft.size > LARGE else rng.choice((2, 2, 3, 3, 4, 5)))
    draft.joins = True
    draft.disable("nestloop", "hashjoin" if draft.chance(0.1) else "mergejoin")
    draft.settings += ["join_collapse_limit = 1"] * draft.chance(0.4)
    joined, waiting = list(draft.tables[:1]), list(draft.tables[1:])
    clause, conditions = sql("t"), []
    while waiting:
        other = waiting.pop(0)
        keys = _keys(draft, rng.choice(joined), other)
        if draft.chance(0.3):
            conditions.append(_exists(draft, other, keys))
            continue
        joined.append(other)
        side = sql(other.name)
        if waiting and draft.chance(0.3):  # a join on the inner side of another
            joined.append(waiting.pop(0))
            on = _keys(draft, other, joined[-1])
            side = sql(f"({other.name} {rng.choice(_JOINS)} join {joined[-1].name} on ", on, ")")
        clause = sql(clause, optional(f" {rng.choice(_JOINS)} join ", side, " on ", keys))
    return Source(clause, _references(*joined), conditions)


def _exists(draft: Draft, table: Table, keys: Sql) -> Sql:
    negated = draft.chance(0.5)
    if draft.may_spill and not negated:
        # The planner could make the inner side unique by hashing, and a spill reorder the join.
        draft.disable("hashagg")
    return sql("not " * negated + f"exists (select from {table.name} where ", keys, ")")


def _rescan(draft: Draft) -> Source:
    """A subquery s(x, y) that runs again, or is rewound, for each row of t."""
    rng = draft.rng
    outer, inner, third = draft.new_tables(
        3, draft.size if draft.may_spill else rng.randint(20, 90)
    )
    outer = replace(outer, rows=outer.rows[: rng.randint(2, 6 if draft.may_spill else 30)])
    draft.tables = (outer, with_index(rng, inner) if draft.chance(0.5) else inner)
    clause = sql("u")
    if draft.chance(0.35):
        draft.tables, draft.joins = (*draft.tables, third), True
        draft.disable("mergejoin", "nestloop")
        on = _keys(draft, inner, third)
        clause = sql("u", optional(f" {rng.choice(_JOINS)} join v on ", on))
    elif draft.chance(0.5):
        draft.disable("seqscan", "bitmapscan")
    make = Expressions(rng, _references(inner), noisy=draft.noisy)
    many_groups = draft.may_spill and draft.chance(0.6)
    picked = next(r for r in make.scope if r.text == "u.k") if many_groups else make.column()
    # The type of y is not known, so only its text is used.
    text = Reference("s.y::text", Column("y", FAMILIES["text"][0], spread=12))
    scope = [*_references(outer), text, text]
    way = rng.choice(("lateral", "lateral", "subplan", "rewound"))
    if way != "rewound":
        clause = sql(clause, f" where u.k {rng.choice(('=', '=', '<', '>='))} t.k")
    body = _subquery(draft, make, picked, sql(" from ", clause))
    if way == "subplan":
        rows = sql("array(select r::text from (", body, ") as r)")
        return Source(sql("t, lateral (select ", rows, " as y offset 0) as s"), scope)
    scope.append(Reference("s.x", picked.column))
    if way == "lateral":
        return Source(sql("t left join lateral (", body, ") as s on true"), scope)
    draft.disable("material")
    return Source(sql("t left join (", body, ") as s on t.id <> length(s.y::text)"), scope)


def _subquery(draft: Draft, make: Expressions, picked: Reference, source: Sql) -> Sql:
    kind = draft.rng.choice(("rows", "sorted", "groups", "groups", "total"))
    limit = optional(" limit ", number(1, 6))
    if kind == "rows":
        return sql("select ", picked.sql(), " as x, u.id as y", source, limit)
    if kind == "sorted":
        return sql(
            "select ", picked.sql(), " as x, u.id as y", source, " order by 1, 2 desc", limit
        )
    total = make.aggregate(1, any_order=False, distinct=draft.chance(0.45))
    if kind == "total":
        return sql(f"select null::{picked.column.type.name} as x, ", total, " as y", source)
    # Sorted groups come in one order even if they were spilled.
    group = " group by 1" + " order by 1" * draft.may_spill
    return sql(
        f"select {picked.text} as x, ",
        total,
        " as y",
        source,
        group,
        limit if draft.chance(0.6) else "",
    )
