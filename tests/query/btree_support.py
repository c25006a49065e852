"""What the B-tree tests share: plans that probe an index, and proof that a kernel did."""

from support import SEARCH

NESTED_LOOPS = """
    set enable_seqscan = off; set enable_bitmapscan = off; set enable_hashjoin = off;
    set enable_mergejoin = off; set enable_material = off; set enable_memoize = off
"""


def probing(condition, columns="t.id", table="t"):
    """A join that searches the table once for each row of "probes", in the index's order."""
    inner = f"select {columns} from {table} t where {condition} offset 0"
    return f"select p.id, found.* from probes p, lateral ({inner}) found"


def searches(db, sql):
    return [entry for entry in db.explain(sql) if entry.site in SEARCH]


def levels(db, index):
    """The number of levels, from btm_level in the metapage's file."""
    db.execute("checkpoint")
    page = f"pg_read_binary_file(pg_relation_filepath('{index}'), 0, 64)"
    return int(db.value(f"select get_byte({page}, 36)")) + 1


def run(db, sql, jit):
    db.set("jit", jit)
    rows = db.rows(sql)
    db.set("jit", "off")
    return rows


def growth(db, counters, sql, jit):
    def read():
        db.execute("select pg_stat_force_next_flush()")
        return [int(value) for value in db.rows(counters)[0]]

    db.set("jit", "off")
    read()
    before = read()
    run(db, sql, jit)
    return [after - earlier for after, earlier in zip(read(), before, strict=True)]


def table_counters(name):
    functions = ("numscans", "tuples_returned", "tuples_fetched", "blocks_fetched", "blocks_hit")
    return "select " + ", ".join(
        f"pg_stat_get_{function}('{relation}'::regclass)"
        for relation in (f"{name}_index", name)
        for function in functions
    )
