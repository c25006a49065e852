"""Watching a query's memory from inside it."""

#: Called from a query, watch() notes the most memory that the backend's queries have held.
WATCH = """
    create function held() returns int8 set jit = off language sql as $$
        select sum(total_bytes)::int8 from pg_backend_memory_contexts
        where name ~ 'TupleSort|Caller tuples|ExprContext|HashAgg|specjit (st|val|ans|sp|sort|keys)'
    $$;
    create function watch() returns bool cost 1000 set jit = off language sql as $$
        select set_config('watch.peak', greatest(held(), current_setting('watch.peak')::int8)::text,
                          false) is not null
    $$
"""


def peaks(db, sql):
    """With jit off, and on. The answers must be the same."""
    found = []
    for jit in (False, True):
        with db.rolled_back():
            db.execute(f"set local jit = {jit}; set watch.peak = 0")
            found.append((sorted(db.rows(sql), key=repr), int(db.value("show watch.peak"))))
    assert found[0][0] == found[1][0]
    return found[0][1], found[1][1]
