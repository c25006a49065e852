"""Comparing a sort with the server's, ties included, and proving that the library ran it."""

import re

from support import COMPARE

# From 19, why an Incremental Sort may be left to the server.
BY_RADIX = "the server orders those by a radix sort"


def check_sort(db, sql):
    """Each of the query's sorts and merges that has a site took rows."""
    __tracebackhide__ = True
    rows = db.compare(sql, ordered=True)
    found = [entry for entry in db.explain(sql) if entry.site in COMPARE]
    assert found
    if db.cluster.installation.major >= 19:
        found = [entry for entry in found if BY_RADIX not in (entry.reason or "")]
    assert all(entry.kernel == "library" and entry.rows for entry in found), found
    return rows


def analyzed(db, sql, jit):
    plan = db.outcome(f"explain (analyze, timing off, costs off) {sql}", jit=jit, ordered=True)
    return "\n".join(line for (line,) in plan.rows)


def methods(db, sql, jit):
    """How EXPLAIN says that each Sort sorted."""
    return re.findall(r"Sort Method: (\w[\w -]*\w)  ", analyzed(db, sql, jit))


def digest(sql):
    """One value that shows the rows and their order."""
    return f"select md5(string_agg(sorted::text, '')), count(*) from ({sql} offset 0) as sorted"


def spills(db, sql, jit, kilobytes=0):
    """Does it need more of the disk than that?"""
    with db.rolled_back():
        db.execute(f"set local temp_file_limit = {kilobytes}")
        error = db.outcome(sql, jit=jit).error
    assert error is None or error[0] == "53400", error
    return error is not None


def without_kernels(db):
    """The library needs none, and each would cost a compile."""
    db.set("specjit.mode", "adaptive")
