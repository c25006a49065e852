"""Scans that run their aggregate's transitions: plain and hashed."""

import re
from bisect import bisect_left

import pytest

from support import FUSED, GROUPING, PARALLEL, QUAL, SCAN, select

ROWS = 6000
TOTALS = ["count(*)", "count(v)", "sum(v)", "avg(n)", "min(v)", "max(n)", "sum(f)"]


@pytest.fixture(autouse=True)
def table(db):
    db.execute(f"""
        create table t as select n, nullif(n % 23, 7) as g, n / 8.0::float8 as f,
            (nullif(hashint4(n) % 100000, n % 2) / 100.0)::numeric(9,2) as v
        from generate_series(1, {ROWS}) n;
        analyze t; set enable_sort = off
    """)


def hash_nodes(db, sql):
    """The batches, and the kilobytes of memory, of each hashed aggregate."""
    found = re.findall(r"Batches: (\d+)\s+Memory Usage: (\d+)kB", db.plan(sql, "analyze"))
    return [(int(batches), int(memory)) for batches, memory in found]


@pytest.mark.parametrize("condition", ["true", "v > 0", "n = 1", "n = 3000", "n = 6000", "n < 0"])
def test_whichever_rows_pass(db, condition):
    db.check(
        select(TOTALS, f"t where {condition}"),
        FUSED,
        has="count fixed_sum float_sum kind=aggregate",
        handed_back=0,
    )
    grouped = select(["g", *TOTALS], f"t where {condition} group by g")
    db.check(grouped, FUSED, ordered=True, handed_back=0, has="find_group kept")


def test_an_empty_table(db):
    db.execute("delete from t")
    for grouping, rows in (("", [("0", None)]), ("group by g", [])):
        sql = f"select count(*), sum(v) from t {grouping}"
        assert db.compare(sql) == rows
        fused = db.site(sql, FUSED)
        assert fused.kernel and fused.rows == 0


KEYS = {
    "int2": "k - 9",
    "int4": "(k - 9) * 65536",
    "int8": "(k - 9) * 4294967296",
    "bool": "k % 2",
    "date": "date '2000-01-01' + k - 9",
    "timestamp": "timestamp '2000-01-01' + (k - 9) * interval '1 us'",
    "timestamptz": "timestamptz '2000-01-01 00:00+00' + (k - 9) * interval '1 h'",
    "uuid": "overlay(repeat('0', 32) placing '1' from k + 1)",
    "text": "repeat('a', k)",
    "varchar": "overlay(repeat('a', 200) placing 'b' from k * 7 + 1)",
    "char(12)": "repeat('a', k % 13)",
    "bpchar": "repeat('a', k % 9) || repeat(' ', n % 4)",
    "numeric(9,2)": "(k - 9) / 4.0",
    "numeric": "case when k = 2 then 'NaN' else round(k * 1e15, n % 3) end",
    "float8": "('{0,-0,NaN,1,Infinity}'::float8[])[k % 5 + 1]",
    "interval": "case when n % 2 = 0 then k * interval '1 day' else k * interval '24 h' end",
    "bytea": "decode(repeat('00', k), 'hex')",
    "name": "repeat('a', k)",
    "macaddr": "lpad(k::text, 12, '0')",
    "int[]": "array[k, null]",
}


@pytest.mark.parametrize("type_name", KEYS)
def test_keys_of_each_type(db, type_name):
    """Where equal keys look different, the group shows the first that it met."""
    db.execute(f"""
        create table keyed as select n, case when k <> 5 then ({KEYS[type_name]})::{type_name} end
            as a
        from t, lateral (select abs(hashint4(n)) % 27 as k) x;
        analyze keyed
    """)
    db.check(
        "select a, count(*), sum(n) from keyed group by a",
        FUSED,
        has="find_group count",
        handed_back=0,
    )


def test_a_null_key_is_not_any_value(db):
    db.execute("""
        create table keyed as select a, b, c, d, n
        from generate_series(1, 9) n, unnest('{null,0,1}'::int[]) a, unnest('{null,0,1}'::int8[]) b,
            unnest('{null,"",x,"a longer one"}'::text[]) c, unnest('{null,t,f}'::bool[]) d
    """)
    rows = db.check(
        "select a, b, c, d, sum(n) from keyed group by 1, 2, 3, 4",
        FUSED,
        has="find_group int_sum",
        handed_back=0,
    )
    assert [row[-1] for row in rows] == ["45"] * 108


def test_many_keys(db):
    columns = [f"nullif(n % 40 / {i + 1}, 1) as k{i}" for i in range(20)]
    db.execute(f"create table keyed as {select(['v', *columns], 't')}; analyze keyed")
    keys = ", ".join(f"k{i}" for i in range(20))
    sql = f"select {keys}, sum(v) from keyed group by {keys}"
    db.check(sql, FUSED, has="find_group count=20", handed_back=0)


@pytest.mark.parametrize(("count", "sites"), [(8, FUSED), (20, (SCAN, GROUPING))], ids=["8", "20"])
def test_many_computed_keys(db, count, sites):
    """What is too large for one kernel is split into two."""
    keys = ", ".join(f"nullif(n % 40 / {i + 1}, 1)" for i in range(count))
    sql = f"select {keys}, sum(v) from t group by {keys}"
    db.check(sql, sites, has=f"int_divide find_group count={count}", handed_back=0)


@pytest.mark.parametrize("storage", ["external", "main"])
def test_toasted_keys(db, storage):
    db.execute(f"""
        create table keyed (n int, a text); alter table keyed alter a set storage {storage};
        insert into keyed select n, repeat('x', case when n % 9 = 0 then 9000 else 9 end) || n % 4
        from t where n <= 900
    """)
    sql = "select md5(a), count(*), sum(n) from keyed group by a"
    assert len(db.check(sql, FUSED, has="find_group count", handed_back=(100, 100))) == 8


@pytest.mark.parametrize(
    "key",
    [
        "n % 10, g > 3",
        "case when v > 0 then 'in credit' when v < 0 then 'owing' end",
        "md5(repeat('x', g))",
        "date_trunc('month', date '2020-01-01' + n % 400)",
        "extract(year from date '2020-01-01' + n)",
        "g * 1e30",
        "v * 0 + g / 3.0",
    ],
)
def test_computed_keys(db, key):
    db.check(
        f"select {key}, sum(v), count(*) from t group by {key}",
        FUSED,
        has="find_group fixed_sum",
        handed_back=0,
    )


def test_a_key_that_cannot_be_computed_is_replayed(db):
    db.execute("update t set v = 'NaN' where n % 100 = 0")
    sql = "select round(v, -2), count(*) from t group by 1"
    db.check(sql, FUSED, handed_back=(60, 60), has="key_hash_numeric")


def test_a_key_whose_scale_varies_by_row(db):
    key = "case when n % 2 = 0 then round(v, -2) * 0.1 else round(v, -2) * 0.01 end"
    db.check(
        f"select {key}, count(*) from t group by 1",
        FUSED,
        has="find_group case fixed_pack",
        handed_back=0,
    )


def test_a_key_whose_scale_varies_by_table(db):
    db.execute("create table u as select (v / 10)::numeric(9,3) as v from t")
    both = "select v + v as k from t where n < 99 union all select v + v from u"
    db.check(
        f"select k, count(*) from ({both}) x group by k",
        FUSED,
        has="key_hash_numeric",
        handed_back=0,
    )


def test_a_key_that_is_computed_in_one_table_and_stored_in_another(db):
    both = "select round(v, -1) as k from t union all select g::numeric(9,0) from t"
    both += " union all select v from t where n < 99"
    db.check(
        f"select k, count(*) from ({both}) x group by k",
        FUSED,
        has="key_hash_numeric",
        handed_back=0,
    )


def test_keys_under_a_nondeterministic_collation(db):
    db.require_icu()
    db.execute("""
        create collation loose (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
        create table keyed as select ('{a,A,b,B}'::text[])[n % 4 + 1] collate loose as a from t
    """)
    assert (
        len(
            db.check(
                "select a, count(*) from keyed group by a",
                FUSED,
                has="find_group count",
                handed_back=0,
            )
        )
        == 2
    )


def test_groups_without_aggregates(db):
    db.check("select distinct g, n % 3 from t", FUSED, has="find_group", handed_back=0)
    db.set("work_mem", 64)
    assert (
        len(db.check("select distinct n / 2 from t", FUSED, has="find_group", handed_back=0))
        == ROWS // 2 + 1
    )


def test_columns_that_depend_on_the_key(db):
    db.execute("alter table t add primary key (n); set enable_indexscan = off")
    db.check(
        "select n, v, sum(f) from t where g < 5 group by n",
        FUSED,
        has="find_group float_sum",
        handed_back=0,
    )


@pytest.mark.parametrize("grouping", ["", "group by g"])
class TestTransitions:
    def test_filters(self, db, grouping):
        filters = ["v > 0", "g = 3", "n < 0", "g > 5 or v < 0"]
        totals = [f"{total} filter (where {test})" for test in filters for total in TOTALS[:5]]
        totals.append("sum(100 / (n % 5)) filter (where n % 5 <> 0)")
        db.check(
            select(totals, f"t {grouping}"),
            FUSED,
            has="int_divide fixed_sum fixed_extreme",
            handed_back=0,
        )

    def test_aggregates_without_a_template(self, db, grouping):
        db.execute("""
            create aggregate listed(int) (sfunc = array_append, stype = int[], initcond = '{}');
            create aggregate joined(text) (sfunc = textcat, stype = text)
        """)
        totals = ["string_agg(md5(n::text), ',')", "array_agg(v)", "max(v::text)", "corr(f, n)"]
        totals += ["listed(g)", "joined(g::text)", "jsonb_agg(g) filter (where v > 0)", "sum(v)"]
        db.check(select(totals, f"t where n < 900 {grouping}"), FUSED, has="advance", handed_back=0)

    def test_calls_come_once_and_in_order(self, db, grouping):
        db.execute("""
            create function loud(x int) returns int language plpgsql cost 1
            as $$ begin raise notice '%', x; return x; end $$;
            delete from t where n > 400; update t set v = 'NaN' where n % 50 = 0
        """)
        totals = "sum(v + 1), sum(loud(-n)), max(v * 2) filter (where loud(g) > 4)"
        db.check(
            f"select {totals} from t where loud(n) > 9 {grouping}",
            FUSED,
            has="call guard fixed_sum",
            handed_back=2 * 400 // 50,
        )

    def test_an_extreme_outlives_its_page_and_its_row(self, db, grouping):
        db.execute("""
            alter table t add w numeric;
            update t set w = case when n % 999 = 0 then repeat('7', 9000)::numeric - n else -n end
        """)
        totals = "md5(max(w)::text), min(w), max(v), min(v * 2)"
        db.check(
            f"select {totals} from t where md5(n::text) <> '' {grouping}",
            FUSED,
            has="packed_extreme fixed_extreme",
            handed_back=0,
        )

    def test_errors(self, db, grouping):
        db.check(
            f"select count(*), sum(1 / (n - 5000)) from t {grouping}",
            FUSED,
            has="int_divide",
            handed_back=1,
            error="22012",
        )
        db.check(
            f"select count(*) from t where n * 500000 > 0 {grouping}",
            FUSED,
            has="int_multiply",
            handed_back=1,
            error="22003",
        )

    def test_parallel(self, db, grouping):
        db.execute(f"{PARALLEL}; set enable_sort = on")
        sql = select(TOTALS, f"t where v > -900 {grouping}")
        assert "Partial" in db.plan(sql)
        db.check(sql, FUSED, has="fixed_sum", handed_back=0)
        db.set("parallel_leader_participation", "off")
        db.check(sql, FUSED, has="fixed_sum", handed_back=0)
        assert re.search(r"Workers Launched: 2.*Functions: [1-9]", db.plan(sql, "analyze"), re.S)
        db.set("max_parallel_workers", 0)
        db.check(sql, FUSED, has="fixed_sum", handed_back=0)

    def test_rescans(self, db, grouping):
        inner = select(TOTALS, f"t where n % 9 > k {grouping}")
        db.check(
            f"select * from generate_series(0, 9) k, lateral ({inner}) x",
            FUSED,
            has="fixed_sum parameter",
            handed_back=0,
        )
        db.check(
            f"select * from generate_series(9, 0, -1) k, lateral ({inner} limit 1) x",
            FUSED,
            has="fixed_sum parameter",
            handed_back=0,
        )
        inner = f"select sum(n + k) from t {grouping}"
        db.check(
            f"select * from generate_series(0, 3) k, lateral ({inner}) x",
            FUSED,
            has="int_sum parameter",
            handed_back=0,
        )

    def test_partitions(self, db, grouping):
        db.compile_every_site()
        db.execute("""
            create table p (like t) partition by range (n);
            create table p1 partition of p for values from (0) to (2000);
            create table p2 (v numeric(9,2), gone text, f float8, g int, n int);
            alter table p2 drop gone;
            alter table p attach partition p2 for values from (2000) to (4000);
            create table p3 partition of p for values from (4000) to (7000);
            create table p4 partition of p default;
            insert into p select * from t; create index on p3 (g); analyze p
        """)
        sql = select(TOTALS, f"p {grouping}")
        db.check(sql, FUSED, has="fixed_sum", handed_back=0)
        assert sum(entry.rows for entry in db.explain(sql) if entry.site in FUSED) == ROWS
        db.check(
            select(TOTALS, f"p where n > 1999 + g {grouping}"),
            FUSED,
            has="fixed_sum int_add",
            handed_back=0,
        )
        pruned = select(TOTALS, f"p where n > k {grouping}")
        db.check(
            f"select * from generate_series(0, 8000, 1500) k, lateral ({pruned}) x",
            FUSED,
            has="fixed_sum parameter",
            handed_back=0,
        )
        db.set("random_page_cost", 0.1)
        mixed = select(TOTALS, f"p where g in (3, 4) {grouping}")
        assert "Index" in db.plan(mixed)
        db.check(mixed, FUSED, has="fixed_sum int_in_list", handed_back=0)
        db.execute(f"{PARALLEL}; set enable_sort = on")
        assert "Parallel Append" in db.plan(sql)
        db.check(sql, FUSED, has="fixed_sum", handed_back=0)


@pytest.mark.parametrize(
    ("sql", "reason"),
    [
        (
            "select array_agg(g order by n), array_agg(g order by -n) from t where n > 5",
            "not its argument",
        ),
        (
            "select sum(v) from t where n > 5 group by (random() * 0)::int + g",
            "must not be called twice",
        ),
        ("select count(t) from t where n > 5 and g > 0 group by g, t", "whole-row"),
    ],
)
def test_what_cannot_be_fused_is_still_right(db, sql, reason):
    db.check(sql, QUAL, has="int_compare", handed_back=0)
    report = db.explain(sql)
    assert not any(entry.rows for entry in report if entry.site in FUSED)
    assert any(reason in (entry.reason or "") for entry in report), report


def test_spilling(db):
    db.execute("set work_mem = 64; set hash_mem_multiplier = 1")
    for key in ("n / 4", "n % 1500", "md5(repeat('x', n % 700))"):
        sql = select([key, *TOTALS], "t group by 1")
        assert hash_nodes(db, sql)[0][0] > 1
        db.check(sql, FUSED, has="find_group fixed_sum", handed_back=0)
    inner = "select n / 4, sum(v + k) from t group by 1"
    db.check(
        f"select * from generate_series(1, 3) k, lateral ({inner}) x",
        FUSED,
        has="find_group parameter",
        handed_back=0,
    )
    db.check(
        f"select count(*) from generate_series(1, 3) k, lateral ({inner} limit 900) x",
        FUSED,
        has="find_group",
        handed_back=0,
    )


def test_groups_of_one_row_are_made_by_the_kernel(db):
    db.execute("create table big as select n from generate_series(1, 40000) n; analyze big")
    db.set("work_mem", "16MB")
    sql = "select n, count(*), sum(n) from big where n > 5 group by n"
    db.check(sql, FUSED, has="find_group look_ahead", handed_back=0, ordered=True)
    assert db.site(sql, FUSED).rows == 40000
    assert db.site(sql, frozenset({"transition"})).rows == 0


@pytest.mark.parametrize("type_name", ["int8", "bytea"])
def test_group_keys_with_one_hash(db, type_name):
    """The server hashes an int8 by its two halves together, and a few of these strings collide."""
    key, function = (
        ("n * 4294967297", "hashint8") if type_name == "int8" else ("md5(n::text)", "hashtext")
    )
    db.execute(f"""
        set jit = off;
        create table alike as select unnest(array_agg({key})) as k from generate_series(1, 300000) n
        group by {function}({key}) having count(*) > 1 limit 20;
        create table keyed as select k::{type_name} from generate_series(1, 20), alike;
        analyze keyed
    """)
    rows = db.check("select k, count(*) from keyed group by k", FUSED, handed_back=0, has="kept")
    assert len(rows) >= 2 and {count for _, count in rows} == {"20"}


@pytest.mark.parametrize("offset", [420000, 2130000])
def test_groups_keep_their_order_when_collisions_grow_the_table(db, offset):
    """These keys make a run so long that the server's table grows on finding an old group."""
    db.execute("""
        create table keyed as select i / 2 % 3550 as k from generate_series(0, 14199) i;
        analyze keyed; set work_mem = '64MB'
    """)
    sql = f"select k + {offset}, count(*) from keyed group by 1"
    db.check(sql, FUSED, has="find_group count", handed_back=0, ordered=True)


def test_an_aggregate_that_just_fits_does_not_spill(db):
    db.execute("""
        create table keyed as select repeat('k', 60) || n / 4 % 5000 as k
        from generate_series(0, 39999) n;
        analyze keyed; set hash_mem_multiplier = 1; set jit = off
    """)
    sql = "select k, count(*), max(k) from keyed group by k"

    def fits(kilobytes):
        db.set("work_mem", kilobytes)
        return "Disk Usage" not in db.plan(sql, "analyze")

    db.set("work_mem", bisect_left(range(4096), True, lo=64, key=fits))
    db.set("temp_file_limit", 0)
    db.check(sql, FUSED, has="find_group count", handed_back=0, ordered=True)
