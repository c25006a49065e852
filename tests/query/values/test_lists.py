"""IN lists of constants, with values that are long, toasted or spelt in several ways."""

import pytest

from support import QUAL, SCAN

LONG = "repeat(md5({}::text), 100)"


@pytest.mark.parametrize("storage", ["external", "extended", "plain"])
@pytest.mark.parametrize("short_members", [1, 20])
@pytest.mark.parametrize("type_name", ["text", "bpchar"])
def test_long_strings(db, storage, short_members, type_name):
    db.execute(f"""
        create table t (n int, v {type_name}); alter table t alter v set storage {storage};
        insert into t select n, {LONG.format("n")} from generate_series(1, 20) n;
        insert into t select n, repeat('x', n) from generate_series(125, 132) n;
        insert into t values (0, 'a' || repeat(' ', 3000)), (-1, null), (-2, 'a')
    """)
    members = [LONG.format(7), "repeat('x', 128)", "repeat('x', 129)", *["'a'"] * short_members]
    sql = f"select n from t where v = any (array[{', '.join(members)}]::{type_name}[])"
    rows = db.check(sql, QUAL, has="bytes_in_list", handed_back=0)
    padded = {"0"} if type_name == "bpchar" else set()
    assert {n for (n,) in rows} == {"7", "128", "129", "-2"} | padded


@pytest.mark.parametrize("members", ["'', 'n/a'", "'a', 'b', 'c', 'd', 'e', repeat('y', 9000)"])
def test_a_value_of_another_length_is_not_detoasted(db, members):
    db.execute(f"""
        create table t (v text); alter table t alter v set storage external;
        insert into t select {LONG.format("n")} from generate_series(1, 50) n
    """)
    sql = f"select count(*) from t where v in ({members})"
    db.check(sql, QUAL, has="bytes_in_list", handed_back=0)
    toast = "(select reltoastrelid from pg_class where oid = 't'::regclass)"
    fetched = f"select pg_stat_get_xact_blocks_fetched({toast})"
    with db.rolled_back():
        before = db.value(fetched)
        db.rows(sql)
        assert db.value(fetched) == before


@pytest.mark.parametrize("null", ["", ", null"])
def test_numerics_are_found_whatever_their_scale(db, null):
    words = "0 0.000 1 1.00 -1 10000 0.0001 1e-70 1e300 NaN Infinity -Infinity 4000000000000499"
    db.load("t", "v numeric", [(word,) for word in [*words.split(), None]])
    db.execute("insert into t select repeat('1234567890', 900)::numeric")
    members = "0.0, 1.0, 0.00010, 1e300, 'NaN', '-Infinity', 4000000000000499.0"
    members += f", repeat('1234567890', 900)::numeric{null}"
    sql = f"select v in ({members}), v not in ({members}) from t"
    rows = db.check(sql, SCAN, has="packed_in_list", handed_back=0)
    assert rows.count(("t", "f")) == 10


@pytest.mark.parametrize(
    "array", ["{}", "{null}", "{null,null,3}", "{" + "null," * 20 + "3}", "{{1,2},{3,4}}"]
)
@pytest.mark.parametrize("expanded", [False, True])
def test_a_variable_is_read_where_it_is(db, array, expanded):
    db.execute(f"""
        create table t as select nullif(n, 0) as n from generate_series(0, 5) n;
        create function answers(ids int[]) returns text language plpgsql
        set plan_cache_mode = force_generic_plan as $$ begin
            {"ids := ids || '{}'::int[];" if expanded else ""}
            return (select array_agg(n = any (ids)) from t);
        end $$
    """)
    sql = f"select answers('{array}')"
    expected = db.outcome(sql, jit=False)
    before = db.counter("rows")
    assert db.outcome(sql, jit=True) == expected
    assert db.counter("rows") > before


def test_a_list_that_is_never_reached_is_never_built(db):
    db.execute("create table t as select n from generate_series(1, 10) n")
    ids = "'{" + ",".join(map(str, range(100000))) + "}'::int[]"
    held = "(select sum(total_bytes) from pg_backend_memory_contexts where name = 'ExecutorState')"
    sql = f"select max(case when n < {{}} then (n = any ({ids}))::int end) from t"

    def memory(bound):
        with db.rolled_back():
            db.execute(f"declare c cursor for {sql.replace('{}', str(bound))}; fetch c")
            return int(db.value(f"select {held}"))

    assert memory(0) < 500_000 < memory(5)


@pytest.mark.parametrize(("rows", "built"), [("n % 3", False), ("-n", True)])
def test_a_parameters_table_is_built_once_and_only_if_it_pays(db, rows, built):
    db.execute(f"""
        create table t (n int, v text) partition by range (n);
        create table t1 partition of t for values from (0) to (100);
        create table t2 partition of t for values from (100) to (200);
        create table t3 partition of t default;
        insert into t select n, {rows} from generate_series(0, 299) n;
        create function memory(words text[], out total int8, out held numeric) language plpgsql
        set plan_cache_mode = force_generic_plan as $$ begin
            select count(*), (select max(total_bytes) from pg_backend_memory_contexts
                              where name = 'ExecutorState' and count(t.n) >= 0)
            into total, held from t where v = any (words);
        end $$
    """)
    with db.kernels_take_rows(300):
        ((total, held),) = db.rows(
            "select * from memory(array(select generate_series(0, 60000)::text))"
        )
    table = 131072 * 16
    assert total == ("1" if built else "300")
    assert int(held) // table == built
