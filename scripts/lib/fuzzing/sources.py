"""Random FROM clauses: a scan, an index, joins, or a subquery that runs many times."""

from dataclasses import replace

from fuzzing import indexes
from fuzzing.draft import LARGE, Draft
from fuzzing.expressions import Expressions, Reference
from fuzzing.joins import join
from fuzzing.schema import Column, with_index
from fuzzing.source import Source, table_source
from fuzzing.subplans import with_subplans
from fuzzing.tree import Sql, listed, number, optional, sql
from fuzzing.values import FAMILIES

#: A nested loop without an index compares every pair of rows.
_MOST_LOOPED_ROWS = 400


def random_source(draft: Draft) -> Source:
    """It also gives the draft its tables."""
    if draft.focus == "indexes":
        kinds = [indexes.search, indexes.walk, indexes.walk, indexes.bitmap, with_subplans]
        small = draft.size <= _MOST_LOOPED_ROWS
        return draft.rng.choice([*kinds, *[with_subplans, _join, _join, _join] * small])(draft)
    if draft.sorts:
        presorted = [indexes.presorted] * (3 if draft.focus == "sorts" else 1)
        return draft.rng.choice([*[_scan] * 6, _join, _join, *presorted])(draft)
    kinds = [_join] * 9 if draft.joins_only else [_scan] * 5 + [_join] * 4
    if not draft.parallel and draft.size <= LARGE:
        kinds += [_rescan] * 3
        kinds += [indexes.search] * (0 if draft.may_spill or draft.joins_only else 2)
    return draft.rng.choice(kinds)(draft)


def _scan(draft: Draft) -> Source:
    draft.tables = draft.new_tables(1)
    return table_source(*draft.tables)


def _join(draft: Draft) -> Source:
    count = draft.rng.choice((2, 3) if draft.size > 4 * LARGE else (2, 2, 3, 3, 4, 4, 5, 6))
    return join(draft, draft.new_tables(count), most_rows=max(3 * draft.size, 2000))


def _rescan(draft: Draft) -> Source:
    """A subquery s(x, y) that runs again, or is rewound, for each row of t."""
    rng = draft.rng
    outer, inner = _outer_and_inner(draft)
    make = Expressions(rng, inner.scope, noisy=draft.noisy)
    many_groups = draft.may_spill and draft.chance(0.6)
    picked = inner.columns["u.k"] if many_groups else make.column()
    # The type of y is not known, so only its text is used. It is there twice, to be used often.
    text = Reference("s.y::text", Column("y", FAMILIES["text"][0], spread=12))
    columns = outer.columns | {"s.y": text, "s.y again": text}
    way = rng.choice(("lateral", "lateral", "subplan", "rewound"))
    conditions = inner.conditions + ([] if way == "rewound" else _correlation(draft, inner))
    where = sql(" where ", listed(conditions, " and ")) if conditions else sql()
    body = _subquery(draft, make, picked, inner.ids[-1], sql(" from ", inner.clause, where))
    if way == "subplan":
        rows = sql("array(select r::text from (", body, ") as r)")
        return Source(sql("t, lateral (select ", rows, " as y offset 0) as s"), columns)
    columns["s.x"] = Reference("s.x", picked.column)
    if way == "lateral":
        return Source(sql("t left join lateral (", body, ") as s on true"), columns)
    draft.disable("material")
    return Source(sql("t left join (", body, ") as s on t.id <> length(s.y::text)"), columns)


def _outer_and_inner(draft: Draft) -> tuple[Source, Source]:
    rng = draft.rng
    size = draft.size if draft.may_spill else rng.randint(20, 90)
    joined = rng.choice((1, 1, 2, 2, 3, 4)) if draft.joins_only or draft.chance(0.35) else 0
    outer, inner, *others = draft.new_tables(2 + joined, size)
    outer = replace(outer, rows=outer.rows[: rng.randint(2, 6 if draft.may_spill else 30)])
    inner = with_index(rng, inner) if draft.chance(0.5) else inner
    draft.tables = (outer,) if others else (outer, inner)
    if others:
        return table_source(outer), join(draft, (inner, *others), most_rows=max(2 * size, 300))
    if draft.chance(0.5):
        draft.disable("seqscan", "bitmapscan")
    return table_source(outer), table_source(inner)


def _correlation(draft: Draft, inner: Source) -> list[Sql]:
    """A join keeps its hash table for the next scan, unless a table under it is the one chosen."""
    rng = draft.rng
    key = rng.choice([r.text for name, r in inner.columns.items() if name.endswith(".k")])
    conditions = [sql(f"{key} {rng.choice(('=', '=', '<', '>='))} t.k")]
    if draft.joins and draft.chance(0.6):
        ids = rng.sample(inner.ids, min(len(inner.ids), rng.randint(1, 2)))
        conditions = [sql(f"({' + '.join(ids)} + t.id) % 3 > 0")]
    # A condition on t alone is tested once for each scan.
    return conditions + [sql("t.id % 4 <> 1")] * draft.chance(0.15)


def _subquery(draft: Draft, make: Expressions, picked: Reference, id_: str, source: Sql) -> Sql:
    kind = draft.rng.choice(("rows", "sorted", "groups", "groups", "total"))
    limit = optional(" limit ", number(1, 6))
    if kind in ("rows", "sorted"):
        order = " order by 1, 2 desc" * (kind == "sorted")
        return sql("select ", picked.sql(), f" as x, {id_} as y", source, order, limit)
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
