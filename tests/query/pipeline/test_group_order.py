"""Groups come out of our table in the order that they would have come out of the server's.

That order depends on each hash, on the order in which groups were made, and on when the table grew.
The planner's estimate is far too low here, so the table grows many times under the kernel.
"""

import pytest

from pipeline_support import FACTS, TABLES, assert_counts, use_schema
from support import FUSED, GROUPING, JOIN, shared_schema

SCHEMA = "group_order"


@pytest.fixture(scope="module")
def tables(shared_cluster):
    with shared_schema(shared_cluster, SCHEMA, TABLES):
        yield


@pytest.fixture
def db(db, tables):
    use_schema(db, SCHEMA).execute("set enable_hashagg = on; set work_mem = '16MB'")
    return db


def murmur(number):
    """What the server does to the hash of a lone key."""
    number %= 2**32
    for shift, factor in ((16, 0x85EBCA6B), (13, 0xC2B2AE35), (16, 1)):
        number = (number ^ number >> shift) * factor % 2**32
    return number


@pytest.mark.parametrize("interval", [0, 3])
@pytest.mark.parametrize("keys", ["id / 2", "trail, b", "(id / 7.0)::numeric(8, 1), c::float8"])
def test_groups_of_a_scan(db, keys, interval):
    db.set("specjit.debug_hand_back_interval", interval)
    sql = f"select {keys}, count(*) from facts where id % 1 = 0 group by {keys}"
    bounds = (1, FACTS) if interval else 0
    rows = db.check(sql, FUSED, has="find_group", handed_back=bounds, ordered=True)
    assert len(rows) > 1000


@pytest.mark.parametrize("interval", [0, 3])
def test_a_rows_matches_are_in_different_groups(db, interval):
    db.set("specjit.debug_hand_back_interval", interval)
    sql = """
        select s.id, f.c, sum(f.id / 3::float8), string_agg(f.trail, ',') from facts f
        left join small s using (a) group by 1, 2
    """
    bounds = (1, FACTS) if interval else 0
    db.check(sql, (JOIN, GROUPING), has="probe find_group", handed_back=bounds, ordered=True)
    assert "heap probe aggregate" in db.pipelines(sql)
    assert_counts(db, sql)


def test_a_rescan_keeps_the_size_that_the_table_grew_to(db):
    inner = "select id * 7 from facts where id % 1 = 0 and id < n group by 1"
    sql = f"select array({inner}) from unnest('{{9, 3000, 9, 0, 200}}'::int[]) n"
    db.check(sql, FUSED, has="find_group", handed_back=0, ordered=True)


def test_the_kernel_takes_over_a_table_that_has_groups(db):
    sql = "select id / 2, count(*) from facts where id % 1 = 0 group by 1"
    db.check(sql, FUSED, has="find_group", handed_back=0, ordered=True)
    db.set("specjit.mode", "adaptive")
    db.check(sql, FUSED, has="find_group", handed_back=0, ordered=True)
    assert 0 < db.site(sql, FUSED).rows < FACTS


def test_a_null_key_has_the_hash_of_zero(db):
    """The server's hash of a float zero is the same, so the two groups collide in its table."""
    sql = "select nullif(id % 2, 1)::float8, count(*) from facts group by 1"
    rows = db.check(sql, FUSED, has="key_hash_float find_group", handed_back=0)
    assert rows == [("0", "2000"), (None, "2000")]


@pytest.mark.parametrize("first", [0, 1])
def test_a_null_key_and_one_with_its_hash_in_our_table(db, first):
    """A key that equals the seed, in owned/grouper.c, has the hash of zero."""
    seed = 0x2545F4914F6CDD1D
    sql = f"select nullif(id % 2, {first}) * 0 + {seed}, count(*) from facts group by 1"
    rows = db.check(sql, FUSED, has="find_group", handed_back=0)
    assert set(rows) == {(str(seed), "2000"), (None, "2000")}


def test_a_table_that_grows_because_a_search_was_long(db):
    """The server's does when it steps over many groups, even to find one that is there."""
    hashes = db.rows("select k, hashint4(k) from generate_series(1, 30000) k")
    places = [(murmur(int(hashed)) % 256, k) for k, hashed in hashes]
    keys = [k for home in (9, 8, 7) for k in [k for place, k in places if place == home][:20]]
    others = [k for place, k in places if place > 100][:20]
    for count in range(20, 60, 3):
        listed = ",".join([*others, *keys[:count], *keys[:count]])
        source = f"unnest((select '{{{listed}}}'::int[])) k"
        sql = f"select k from (select k + 0 k from {source}, generate_series(1, 20) offset 0) s"
        db.check(f"{sql} group by k", GROUPING, has="find_group", handed_back=0, ordered=True)


@pytest.mark.parametrize(
    "above",
    [
        "select sum(1 / (k + 0.5)::float8) from ({}) g",
        "select string_agg(k::text, ',') from ({}) g",
        "select k from ({}) g order by n limit 7",
        "select k from ({} limit 7) g order by k",
        "select max(round(1, k % 5)) from ({}) g",
        "select k, row_number() over () from ({}) g",
        "select distinct on (n) k from ({}) g order by n",
        "select k, sum(n) from ({} order by 2) g group by k",
        "({} order by 2) except select 1, 1",
        "select s.id, g.k from small s join ({}) g on s.id = g.n order by 1",
    ],
)
def test_nodes_that_can_see_the_order(db, above):
    sql = above.format("select id / 2 k, count(*) n from facts group by 1")
    db.check(sql, FUSED, has="find_group", handed_back=0, ordered=True)


def test_the_first_group_to_fail_is_the_servers(db):
    groups = "select id / 2 k, min(trail) || 'x' t from facts group by 1"
    db.compare(f"select sum(t::int) from ({groups}) g", error="22P02")
    assert db.site(f"select count(t) from ({groups}) g", FUSED).rows == FACTS


@pytest.mark.parametrize(
    "sql",
    [
        "select v, count(*) from w group by v order by v::bpchar",
        "select string_agg(x, ',' order by x using <<<) from (select x from w group by x) s",
        "select x, count(*) from (select x from w group by x) s group by x order by x using <<<",
    ],
)
def test_another_equality_than_the_types_own_makes_ties(db, sql):
    db.execute("""
        create table w as select (i % 20 || repeat(' ', i % 7))::varchar v,
            (array['aa', 'Aa', 'aA', 'AA'])[i % 4 + 1] || i % 5 x
        from generate_series(1, 2000) i;
        create function blind(a text, b text) returns int immutable
            return bttextcmp(lower(a), lower(b));
        create function below(a text, b text) returns bool immutable return blind(a, b) < 0;
        create function alike(a text, b text) returns bool immutable return blind(a, b) = 0;
        create operator <<< (leftarg = text, rightarg = text, function = below);
        create operator === (leftarg = text, rightarg = text, function = alike);
        create operator class blind for type text using btree
            as operator 1 <<<, operator 3 ===, function 1 blind(text, text);
        analyze w
    """)
    db.check(sql, FUSED, has="find_group", handed_back=0, ordered=True)


def test_keys_whose_hashes_are_dear(db):
    db.execute("""
        create table w as select to_jsonb(id / 2) j, repeat((id / 2)::text, id % 6 / 2 * 900) long
        from facts where id < 900
    """)
    sql = "select md5(long), count(*) from w group by long, j"
    db.check(sql, FUSED, has="group_hash_called", handed_back=(1, 900), ordered=True)
