"""string_agg, array_agg, and min and max of strings, whose states grow or are replaced."""

import pytest

from support import PARALLEL, TRANSITION, select, values

GROUPINGS = ["", "group by n % 3", "group by n / 2"]


@pytest.fixture(autouse=True)
def table(db):
    """Strings that are NULL, empty, short, long, compressed and external."""
    db.execute("""
        create table t as
        select n,
            repeat(chr(65 + n * 7 % 50) || 'é', (array[null, 0, 1, 2, 70, 1, 3000])[1 + n % 7]) s,
            (array[',', '', null, ' and '])[1 + n % 4] d
        from generate_series(1, 400) n;
        alter table t alter s set storage external;
        insert into t select n + 400, s || '', d from t where n < 30;
        analyze t; set enable_sort = off; set work_mem = '1GB'
    """)


@pytest.mark.parametrize("grouping", GROUPINGS)
def test_string_agg(db, batching, grouping):
    aggregates = [f"string_agg(s, {delimiter})" for delimiter in ("','", "d", "null", "s", "''")]
    aggregates += [
        "string_agg(textsend(s), textsend(d))",
        "string_agg(s, d) filter (where s is null)",
    ]
    sql = select([f"md5({each})" for each in aggregates], f"t {grouping}")
    db.check(sql, TRANSITION, has="string_append", lacks="advance", handed_back=0, ordered=True)


@pytest.mark.parametrize("grouping", GROUPINGS)
def test_array_agg(db, batching, grouping):
    arguments = ["nullif(n, 5)", "s", "n / 7.0", "md5(s)::uuid", "n * interval '1 day'", "n > 9"]
    arrays = [f"array_agg({each})" for each in arguments]
    sql = select([f"md5({each}::text), pg_column_size({each})" for each in arrays], f"t {grouping}")
    db.check(sql, TRANSITION, has="array_collect", lacks="advance", handed_back=0, ordered=True)


@pytest.mark.parametrize("grouping", GROUPINGS)
@pytest.mark.parametrize("collation", ['"C"', '"default"', '"und-x-icu"'])
def test_extremes_of_strings(db, batching, grouping, collation):
    if "icu" in collation:
        db.require_icu()
    extremes = [f"{keep}(s collate {collation})" for keep in ("min", "max")]
    sql = select([f"md5({each}), pg_column_size({each})" for each in extremes], f"t {grouping}")
    db.check(sql, TRANSITION, has="text_extreme", lacks="advance", handed_back=0, ordered=True)


def test_which_of_two_equal_strings_is_kept(db):
    db.require_icu()
    db.execute(f"""
        create collation blind (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
        create table alike as select v, (lower(v) || repeat(' ', n))::bpchar c
        from generate_series(0, 2) n, {values("text", "a A b B")} listed
    """)
    sql = "select min(v collate blind), max(v collate blind), min(c), max(c) from alike"
    db.check(sql, TRANSITION, has="text_extreme", handed_back=0)


def test_partial_states(db):
    db.execute(PARALLEL)
    sql = "select n % 3, length(string_agg(s, ',')), cardinality(array_agg(s)) from t group by 1"
    db.check(sql, TRANSITION, has="string_append array_collect", handed_back=0)
