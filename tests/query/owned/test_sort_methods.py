"""Where a sort keeps its rows, and how that decides the order of ties."""

import bisect
import re

import pytest

from sort_support import analyzed, check_sort, digest, methods, spills, without_kernels


@pytest.fixture(autouse=True)
def table(db):
    without_kernels(db)
    db.execute("""
        create table t as select i, i * 7919 % 1009 as k, i * 31 % 17 as g,
            left(md5(i::text), i % 30) collate "C" as s
        from generate_series(1, 12000) as i;
        create index on t (i);
        analyze t;
        set work_mem = '64kB'
    """)


def first_to_spill(db, query, most=12000):
    return bisect.bisect_left(range(most), True, key=lambda rows: spills(db, query(rows), False))


@pytest.mark.parametrize("work_mem", ["64kB", "150kB"])
@pytest.mark.parametrize(
    "shape",
    [
        "g, i from t where i <= {} order by g",
        "g, s from t where i <= {} order by g",
        "round(g, i % 3) from t where i <= {} order by 1",
        "g, i from t where i <= {0} + 300 order by g limit {0}",
    ],
)
def test_ties_around_the_size_at_which_the_server_spills(db, work_mem, shape):
    db.set("work_mem", work_mem)

    def query(rows):
        return digest("select " + shape.format(rows))

    edge = first_to_spill(db, query)
    assert 100 < edge < 12000
    for rows in (edge // 2, edge - 30, edge - 2, edge - 1, edge, edge + 1, edge + 30):
        db.compare(query(rows))
    check_sort(db, query(edge))
    assert not spills(db, query(edge - 1), True)
    assert methods(db, query(edge), True) == methods(db, query(edge), False)


#: No ties can be seen in these.
UNTIED = [
    "k from t where i <= {} order by k",
    "nullif(g, 3) from t where i <= {} order by 1 desc",
    "nullif(s, '') from t where i <= {} order by 1",
    "md5(s)::uuid from t where i <= {} order by 1",
    "g, s from t where i <= {} order by g desc, s",
    "g, k from t where i <= {0} + 300 order by g, k limit {0}",
]


@pytest.mark.parametrize("shape", UNTIED)
def test_the_disk_is_used_no_sooner(db, shape):
    def query(rows):
        return digest("select " + shape.format(rows))

    edge = first_to_spill(db, query)
    assert not spills(db, query(edge - 1), True)
    assert methods(db, query(11000), True) == ["external merge"]
    check_sort(db, query(11000))


@pytest.mark.parametrize("columns", ["k, g", "nullif(left(s, 5), '')", "md5(s)::uuid"])
def test_the_files_are_about_as_large_as_the_servers(db, columns):
    db.set("work_mem", "512kB")
    keys = "1, 2" if columns == "k, g" else "1"
    sql = digest(f"select {columns} from t, (values (1), (2), (3)) as v order by {keys}")
    size = int(re.search(r"Disk: (\d+)", analyzed(db, sql, False))[1])
    assert not spills(db, sql, True, size + 32)
    assert spills(db, sql, True, size // 2)
    check_sort(db, sql)


@pytest.mark.parametrize("columns", ["s", "s, g", "k"])
def test_several_merge_passes(db, columns):
    sql = f"select {columns} from t, generate_series(1, 5) order by {columns}"
    check_sort(db, digest(sql))


def test_rows_that_are_longer_than_a_block(db):
    long = "repeat(s, i % 7 * 150)"
    check_sort(db, digest(f"select g, {long} from t where i < 300 order by 1, 2"))
    check_sort(db, digest(f"select g, {long} from t where i < 900 order by -i limit 3"))


@pytest.mark.parametrize("limit", [1, 2, 7, 149, 150, 299, 300, 301])
def test_ties_in_a_heap(db, limit):
    db.set("work_mem", "4MB")
    for rest in (
        "g, s from t where i <= 300 order by g",
        "i / -9, s from t where i <= 300 order by 1",
    ):
        sql = f"select {rest} limit {limit}"
        check_sort(db, sql)
        assert methods(db, sql, True) == methods(db, sql, False)


@pytest.mark.parametrize("order", ["nulls first", "nulls last"])
def test_a_heap_of_values_that_are_mostly_null(db, order):
    sql = (
        f"select case when i % 100 = 0 then k end from t where i < 900 order by 1 {order} limit 12"
    )
    check_sort(db, sql)
    assert methods(db, sql, True) == ["top-N heapsort"]


def incremental(db, sizes, columns, order, width=0):
    """A query whose input has groups of those sizes."""
    db.execute(f"""
        drop table if exists groups;
        create table groups as
        select nullif(p, {len(sizes)})::int as p, i, i * 31 % 5 as g, repeat('x', {width}) as pad
        from unnest(array{sizes}) with ordinality as sizes (size, p), generate_series(1, size) as i;
        create index on groups (p);
        analyze groups;
        set enable_sort = off
    """)
    sql = f"select {columns} from groups order by {order}"
    assert "Incremental Sort" in db.plan(sql)
    return sql


def batches(db, sql, jit):
    return re.findall(r"rows=[\d.]+ loops=\d+|Groups: \d+", analyzed(db, sql, jit))


SIZES = [1, 30, 1, 1, 63, 2, 64, 65, 5, 5, 200, 31, 34, 3, 1500, 10, 900, 1100, 70, 2, 80]


@pytest.mark.parametrize("width", [0, 1500])
@pytest.mark.parametrize("order", ["p, g", "p, g desc, i, pad"])
def test_incremental_sorts(db, order, width):
    sizes = [min(size, 150) for size in SIZES] if width else SIZES
    sql = incremental(db, sizes, "p, g, i, pad", order, width)
    for limit in ("all", 1, 5, 31, 32, 33, 40, 97, 170, 240, 300, 450, 600, 1900):
        limited = digest(f"{sql} limit {limit}")
        check_sort(db, limited)
        assert batches(db, limited, True) == batches(db, limited, False)


@pytest.mark.parametrize("order", ["p, g", "p, g, i, pad"])
def test_a_later_batch_has_more_memory(db, order):
    """The server does not count the array of a sort that it uses again."""

    def query(rows):
        return digest(incremental(db, [70, rows, 70], "p, g, i, pad", order, 30))

    edge = first_to_spill(db, query, 2048)
    assert not spills(db, query(edge - 1), True)
    for rows in (edge - 1, edge):
        check_sort(db, query(rows))


@pytest.mark.parametrize("limit", ["all", 9000])
@pytest.mark.parametrize("width", [0, 70])
def test_the_servers_runs_depend_on_its_earlier_batches(db, limit, width):
    sizes = [70, 200, 100, 3000, 90, 1030, 2500, 300, 300, 300, 300, 300, 2500]
    check_sort(db, digest(f"{incremental(db, sizes, 'p, g, i, pad', 'p, g', width)} limit {limit}"))


def test_an_incremental_sort_keeps_its_first_work_mem(db):
    sql = incremental(db, [100, 100, 3000], "p, g, i", "p, g")
    for first, later in (("64kB", "4MB"), ("4MB", "64kB")):
        found = []
        for jit in (False, True):
            with db.rolled_back():
                db.execute(f"set local jit = {jit}; set local work_mem = '{first}'")
                db.execute(f"declare c no scroll cursor for {sql}; move 150 c")
                db.execute(f"set local work_mem = '{later}'")
                found.append(db.rows("fetch all c"))
        assert found[0] == found[1]
    check_sort(db, sql)


def test_rescans_of_an_incremental_sort(db):
    """A sort that began with a bound goes on counting its memory as if it had one."""
    sql = incremental(db, [5, 70, 950, 3, 1200], "p, g, i, pad", "p, g", 10)
    sql = sql.replace(" i,", " i + o,")
    db.set("enable_memoize", False)
    limits = "unnest(array[3, 80, null, 1000, 40, null]) with ordinality as limits (most, o)"
    check_sort(db, digest(f"select * from {limits}, lateral ({sql} limit most) as l"))


def test_rescans_of_a_sort_that_spills(db):
    inner = "select k, g from t where i <= o * 3000 order by k, g limit nullif(o * 9, 18)"
    sql = f"select * from unnest(array[2, 1, 2, 0, 4, 2]) as o, lateral ({inner}) as l"
    check_sort(db, digest(sql))
    assert (
        db.value("select count(*) from pg_ls_tmpdir() where name ~ pg_backend_pid()::text") == "0"
    )
