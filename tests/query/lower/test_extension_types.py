"""Other extensions' types, functions, aggregates and indexes, inside kernels and beside them."""

from collections import namedtuple

import pytest

from copy_support import FORMATS
from distinct_support import counting
from support import (
    BUILD,
    FORM,
    FUSED,
    GROUPING,
    HASH_CLAUSE,
    JOIN,
    JOIN_QUAL,
    PROJECTION,
    QUAL,
    SCAN,
    TRANSITION,
    shared_schema,
)

#: SQL for one extension. `value` makes column v from k, which repeats, and i, which does not; where
#: it can, it spells equal values differently. `long` makes a value that is toasted. `indexes` maps
#: an index to the end of a query that uses it.
Extension = namedtuple("Extension", "type value long test expression aggregate hashes indexes")

LONG_VALUES = 12

EXTENSIONS = {
    "citext": Extension(
        type="citext",
        value="case when i % 2 = 0 then 'Näme ' else 'nÄME ' end || k",
        long="(select string_agg(md5(n::text), '') from generate_series(i, i + 300) n)",
        test="(v = 'NÄME 7' or v like 'näme 1%')",
        expression="replace(v, 'ÄM', '-'), v::text = 'Näme 8', v in ('näme 9', 'näme 10')",
        aggregate="min(v), max(v)",
        hashes=True,
        indexes={"btree (v)": "and v = 'NÄME 7'", "hash (v)": "and v = 'NÄME 7'"},
    ),
    "hstore": Extension(
        type="hstore",
        value="""hstore(array['k', k::text, 'odd' || k % 2, null, 'q', '"a\\b",'])""",
        long="(select hstore(array_agg(md5(n::text))) from generate_series(i, i + 299) n)",
        test="v ? 'odd1' and length(v -> 'k') > 1",
        expression="v || hstore('id', id::text), v['k']::int + 1, akeys(v)",
        aggregate="array_agg(v), max(v -> 'k')",
        hashes=True,
        indexes={"gin (v)": "and v @> 'k => 7'", "gist (v)": "and v ? 'odd1'"},
    ),
    "postgis": Extension(
        type="geometry",
        value="st_point(k % 10, k / 10 * case when i % 2 = 0 then 1 else -1 end::float8)",
        long="(select st_makeline(st_point(sin(n), cos(n))) from generate_series(i, i + 600) n)",
        test="st_intersects(st_buffer('point(3 1)', 2.5), v) and st_x(v) * 2 > 3",
        expression="st_distance(v, 'point(0 0)') * 2, st_astext(st_translate(v, id, 0))",
        aggregate="st_extent(v), st_collect(v), st_union(v)",
        hashes=True,
        indexes={
            "gist (v)": "order by v <-> 'point(3.3 1.1)' limit 40",
            "spgist (v)": "and st_dwithin(v, 'point(3 1)', 1.5)",
            "brin (v)": "and v && st_makeenvelope(1, 1, 4, 4)",
        },
    ),
    "vector": Extension(
        type="vector(3)",
        value="array[k % 10, k / 10 * case when i % 2 = 0 then 1 else -1 end::float8, 0.5]",
        long="(select array_agg(sin(n)) from generate_series(i, i + 900) n)",
        test="v <-> '[3, 1, 0]' < 2.5",
        expression="(v <=> '[1, 2, 3]') * 2, v + v, v::halfvec",
        aggregate="avg(v), sum(v)",
        hashes=False,
        indexes={
            "hnsw (v vector_l2_ops)": "order by v <-> '[3.3, 1.1, 0]' limit 20",
            "ivfflat (v vector_l2_ops) with (lists = 4)": "order by v <-> '[3, 1, 0]' limit 20",
        },
    ),
}


@pytest.fixture(scope="module", params=EXTENSIONS)
def extension(request, preloaded_cluster):
    """Puts the extension, and a table t of its values, in the schema "neighbour"."""
    name, chosen = request.param, EXTENSIONS[request.param]
    unsized = chosen.type.partition("(")[0]
    if not preloaded_cluster.psql(
        "-c", f"select 1 from pg_available_extensions where name = '{name}'"
    ):
        pytest.skip(f"this server does not have the extension {name}")
    table = f"""
        create extension {name};
        create table t as select
            i as id,
            case when i % 13 > 0 then {chosen.value} end::{chosen.type} as v,
            case when i % 100 = 0 then {chosen.long}::{unsized} end as long,
            i % 5 as g, (i / 8.0)::numeric(10, 2) as amount
        from generate_series(1, 1200) i, lateral (select i % 47) as repeating (k);
        analyze t
    """
    with shared_schema(preloaded_cluster, "neighbour", table):
        yield chosen


@pytest.fixture
def db(copier, extension):
    copier.set("search_path", f"{copier.schema}, neighbour")
    return copier


def test_filters(db, extension, batching):
    for test in (extension.test, "long = coalesce(long, v)"):
        sql = f"select amount * 2, v, long from t where g < 4 and {test}"
        assert db.check(sql, SCAN if batching else QUAL, has="call", handed_back=0)


def test_projections(db, extension):
    """A call inside something that has no template, or hstore's subscript, is only deformed for."""
    sql = f"select amount * 2, long, {extension.test} from t"
    db.check(sql, PROJECTION, has="call fixed_multiply", handed_back=0)
    has = "fill kind=deform" if extension.type in ("citext", "hstore") else "call fixed_multiply"
    sql = f"select amount * 2, long, {extension.expression} from t"
    db.check(sql, PROJECTION, has=has, handed_back=0)


def test_aggregates(db, extension):
    sql = f"select g, sum(amount), {extension.aggregate} from t group by g"
    db.check(sql, TRANSITION, has="fixed_sum", handed_back=0)
    db.check(
        f"select count(long), sum(amount) filter (where {extension.test}) from t",
        FUSED,
        has="call count",
        handed_back=0,
    )


@pytest.mark.parametrize("key", ["v", "long", "g, v"])
def test_group_keys(db, extension, key):
    sql = f"select {key}, count(*), sum(amount) from t group by {key}"
    toasted = LONG_VALUES if key == "long" else 0
    with db.rolled_back():
        db.execute("set local enable_hashagg = off")
        db.check(sql, GROUPING, has="key_continues fixed_sum", handed_back=toasted, ordered=True)
    if extension.hashes:
        db.execute("set enable_sort = off")
        db.check(sql, FUSED, has="find_group fixed_sum", handed_back=toasted, ordered=True)


def test_join_keys(db, extension):
    db.execute("set enable_nestloop = off")
    sql = "select a.v, b.v, a.id + b.id from t a join t b on a.v = b.v and a.id + 900 < b.id"
    with db.rolled_back():
        db.execute("set local enable_hashjoin = off")
        assert db.check(sql, JOIN_QUAL, has="int_add int_compare", handed_back=0, ordered=True)
    if extension.hashes:
        db.execute("set enable_mergejoin = off")
        db.check(sql, (HASH_CLAUSE, JOIN_QUAL), has="call int_compare", handed_back=0, ordered=True)


def test_values_pass_through_a_compiled_join(db):
    db.execute("set enable_nestloop = off; set enable_mergejoin = off")
    sql = "select a.v, a.long, b.v, b.long from t a join t b on a.id = b.id where b.g < 2"
    assert db.check(sql, (BUILD, JOIN), has="probe form", handed_back=LONG_VALUES, ordered=True)


@pytest.mark.parametrize("keys", ["v, g", "g desc, v desc", "long nulls first, v"])
def test_sort_keys(db, keys):
    db.check(
        f"select v, long, id + 1 from t order by {keys}",
        FORM,
        has="form",
        handed_back=LONG_VALUES,
        ordered=True,
    )


def test_distinct(db):
    db.check(
        "select count(distinct v), array_agg(distinct v), sum(amount) from t",
        TRANSITION,
        has="advance fixed_sum",
        handed_back=0,
    )
    db.check(
        "select g, count(distinct v), count(distinct id) from t group by g",
        TRANSITION,
        has="advance collect_member",
        handed_back=0,
    )
    db.check(
        "select v, count(distinct g) from t group by v",
        TRANSITION,
        has=counting(db),
        handed_back=0,
        ordered=True,
    )
    db.check("select distinct v from t where g > 0", QUAL, has="int_compare", handed_back=0)


def test_indexes(db, extension):
    db.execute("set enable_seqscan = off")
    for index, ending in extension.indexes.items():
        with db.rolled_back():
            db.execute(f"create index special on t using {index}")
            sql = f"select id, v, amount * 2 from t where g > 0 {ending}"
            assert "special" in db.plan(sql), index
            assert db.check(sql, QUAL, has="int_compare", handed_back=0, ordered=True), index


def test_an_extensions_comparator_keeps_the_servers_search(db):
    sql = "select a.id, b.id from t a join t b on a.v = b.v and b.g > a.g where a.id < 30"
    with db.rolled_back():
        db.execute("create index on t (v); set local enable_bitmapscan = off")
        db.execute("set local enable_hashjoin = off; set local enable_mergejoin = off")
        assert db.check(sql, QUAL, has="int_compare parameter", handed_back=0)
        assert "a key's comparator is not built in" in [entry.reason for entry in db.explain(sql)]


@pytest.mark.parametrize("options", FORMATS)
def test_copy(db, options):
    db.check_copy("t", options)
    db.check_copy("(select array[v, null], v::text, amount from t where g = 0)", options)
