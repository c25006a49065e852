"""Random ways of reaching rows through indexes: scans, bitmaps, nested loops and merge joins."""

from dataclasses import replace

from fuzzing.draft import Draft
from fuzzing.expressions import Expressions
from fuzzing.schema import Column, Index, Table, random_index, with_index
from fuzzing.source import Source, table_source
from fuzzing.tree import Slot, Sql, listed, number, optional, sql
from fuzzing.values import quote

_RANGES = (["="], ["="], ["<"], ["<="], [">"], [">="], [">", "<="], [">=", "<"])


def search(draft: Draft) -> Source:
    """A scan whose keys a compiled search can take."""
    table = _indexed_table(draft)
    draft.disable("seqscan", draft.rng.choice(("bitmapscan",) * 4 + ("indexscan",)))
    return _covered(draft, table, replace(table_source(table), conditions=_prefix(draft, table)))


def walk(draft: Draft) -> Source:
    """A scan with any keys or none, in either direction, which may stop early."""
    table = _indexed_table(draft)
    draft.disable("seqscan", "bitmapscan", "sort", "incremental_sort")
    keys = draft.rng.choice((_prefix, _prefix, _any_keys, _any_keys, lambda *_: []))(draft, table)
    where = optional(" where ", listed(keys, " and ")) if keys else sql()
    order = table.indexes[0].order(backward=draft.chance(0.5))
    limit = sql(" limit ", number(0, len(table.rows)), " offset ", number(0, 60))
    end = optional(limit) if draft.ordered and draft.chance(0.5) else sql()
    clause = sql("(select * from t", where, f" order by {order}", end, ") as t")
    return _covered(draft, table, replace(table_source(table), clause=clause))


def presorted(draft: Draft) -> Source:
    """Rows in the order of an index or of a subquery, which an incremental sort can go on from."""
    (table,) = draft.new_tables(1)
    index = random_index(draft.rng, table)
    keys = index.order(backward=draft.chance(0.3)).split(", ")[: draft.rng.choice((1, 1, 2))]
    source = replace(table_source(table), order=tuple(f"t.{key}" for key in keys))
    draft.disable("sort")
    if draft.chance(0.25):
        draft.tables = (table,)
        clause = sql(f"(select * from t order by {', '.join(keys)} offset 0) as t")
        return replace(source, clause=clause)
    draft.tables = (replace(table, indexes=(index, *table.indexes)),)
    return source


def bitmap(draft: Draft) -> Source:
    """With the least memory and the most pages, some of those are lossy."""
    table = _indexed_table(draft)
    column = table.indexes[0].columns[0]
    other = draft.rng.choice(("(id)", "using brin (id) with (pages_per_range = 2)"))
    indexes = (*table.indexes, Index((), other), Index((), f"using hash ({column.name})"))
    draft.tables = (replace(table, indexes=indexes[: 2 + (column.name == "k")]),)
    draft.disable("seqscan", "indexscan", "indexonlyscan")
    keys = listed(draft.rng.choice((_prefix, _any_keys))(draft, table), " and ")
    ids = sql("t.id > ", number(0, len(table.rows)))
    either = draft.rng.choice(
        (keys, ids, sql("((", keys, ") or ", ids, ")"), sql(keys, " and ", ids))
    )
    return replace(table_source(table), conditions=[either])


def _indexed_table(draft: Draft) -> Table:
    size = draft.rng.choice((draft.size, max(draft.size, 900)))  # which needs several leaves
    table = with_index(draft.rng, *draft.new_tables(1, size))
    draft.tables, draft.noisy = (table,), draft.noisy and size == draft.size
    return table


def _covered(draft: Draft, table: Table, source: Source) -> Source:
    """Now and then, only the columns that allow an index-only scan."""
    held = table.indexes[0].columns
    covered = {name: r for name, r in source.columns.items() if r.column in held}
    return replace(source, columns=covered) if not draft.read and draft.chance(0.3) else source


def _value(draft: Draft, table: Table, column: Column) -> Slot | Sql:
    stored = [value for row in table.rows if (value := row[column.name]) is not None]
    if stored and draft.chance(0.6):
        return lambda rng: quote(rng.choice(stored))
    return Expressions(draft.rng, table_source(table).scope).literal(column.type.family, column)


def _prefix(draft: Draft, table: Table) -> list[Sql]:
    """Equalities on some leading columns, and a range on the next."""
    rng, columns = draft.rng, table.indexes[0].columns
    *leading, last = columns[: rng.randint(1, len(columns))]
    keys = [(column, "=") for column in leading] + [(last, op) for op in rng.choice(_RANGES)]
    return [sql(f"t.{column.name} {op} ", _value(draft, table, column)) for column, op in keys]


def _any_keys(draft: Draft, table: Table) -> list[Sql]:
    """Lists, NULL tests, rows, and columns that do not lead."""
    rng, columns = draft.rng, table.indexes[0].columns

    def key() -> Sql:
        column = rng.choice(columns)
        name, value = f"t.{column.name}", _value(draft, table, column)
        match rng.choice(("list", "list", "null", "row", "range")):
            case "list":
                return sql(f"{name} in (", listed([value] * rng.choice((2, 5, 40))), ")")
            case "null":
                return sql(f"{name} is {rng.choice(('', 'not '))}null")
            case "row":
                names = ", ".join(f"t.{each.name}" for each in columns)
                row = listed(_value(draft, table, each) for each in columns)
                return sql(f"({names}) {rng.choice(('<', '>='))} (", row, ")")
            case _:
                return sql(f"{name} {rng.choice(('=', '<', '>='))} ", value)

    return [key() for _ in range(rng.choice((1, 1, 2)))]


def with_key_indexes(draft: Draft, table: Table) -> Table:
    """Most of the columns that the table is joined on get an index, of several levels."""
    keys = [c for c in table.visible if (c.key or c.name == "id") and draft.chance(0.75)]
    orders, more = ("", "", " desc"), ("", "", " include (id)")
    made = (
        Index(
            (column,),
            f"({column.name}{draft.rng.choice(orders)}){draft.rng.choice(more)}"
            " with (fillfactor = 10)",
        )
        for column in keys
    )
    return replace(table, indexes=(*table.indexes, *made))
