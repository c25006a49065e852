"""Random subqueries within expressions: hashed, correlated, or run once.

Each is put in scope as if it were a column, so that it turns up wherever a column can.
"""

from dataclasses import replace

from fuzzing.draft import Draft
from fuzzing.expressions import Expressions, Reference
from fuzzing.indexes import with_key_indexes
from fuzzing.keys import Link, link_tables
from fuzzing.schema import Column
from fuzzing.source import Source, table_source
from fuzzing.values import FAMILIES

#: An unhashed subplan reads its whole table for each row.
_MOST_ROWS = 400


def with_subplans(draft: Draft) -> Source:
    size = min(draft.size, _MOST_ROWS)
    tables, (link,) = link_tables(draft.rng, list(draft.new_tables(2, size)), [0], 2000)
    draft.tables = tuple(with_key_indexes(draft, table) for table in tables)
    outer, inner = map(table_source, draft.tables)
    if draft.chance(0.4):
        draft.disable("seqscan")
    made = [_subplan(draft, link, inner) for _ in range(draft.rng.randint(1, 3))]
    # Each is there several times, to be used often.
    columns = {f"subplan {i}": reference for i, reference in enumerate(made * 2)}
    tests = [reference.sql() for reference in made if reference.family == "bool"]
    conditions = tests[: draft.chance(0.5)]
    return replace(outer, columns=outer.columns | columns, conditions=conditions)


def _subplan(draft: Draft, link: Link, inner: Source) -> Reference:
    rng = draft.rng
    keys = [key.column for key in link.keys[: rng.choice((1, 1, 1, 2))]]
    ours, theirs = (", ".join(f"{table}.{key}" for key in keys) for table in "tu")
    matching = " and ".join(f"u.{key} = t.{key}" for key in keys)
    make = Expressions(rng, inner.scope)
    some = rng.choice(("true", "u.id % 3 > 0", "u.id < 0", f"({theirs}) is not null"))
    if not draft.parallel and draft.chance(0.3):
        some = f"{make.condition(1).bind(rng)} is not true"
    negated = rng.choice(("", "not "))
    match rng.choice(("in", "in", "in", "exists", "exists", "any", "first", "count", "once")):
        case "in":
            test = f"({ours}) {negated}in (select {theirs} from u where {some})"
        case "exists":
            test = f"{negated}exists (select from u where {matching} and {some})"
        case "any":
            test = f"t.id {rng.choice(('< any', '<> all'))} (select u.id from u where {matching})"
        case "first":
            column = make.column()
            found = f"select {column.text} from u where {matching} order by u.id desc limit 1"
            return Reference(f"({found})", column.column)
        case kind:
            where = f"{matching} and {some}" if kind == "count" else some
            count = f"(select count(*) from u where {where})"
            return Reference(count, Column("count", FAMILIES["int"][-1], spread=4))
    # Under OR, the planner cannot make a join of it.
    either = rng.choice(("", f" or t.id % {rng.randint(2, 9)} = 0"))
    return Reference(f"({test}{either})", Column("test", FAMILIES["bool"][0], spread=2))
