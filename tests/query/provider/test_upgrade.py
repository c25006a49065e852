"""Updating the extension gives a new installation's objects, and keeps what users had."""

import psycopg
import pytest

EXPLAIN = "'specjit.explain(text)'::regprocedure"
UPDATE = "alter extension specjit update"
OLD_COLUMNS = [
    *("node_id", "node", "site", "kernel", "source", "rows", "handed_back", "dropped"),
    *("batches", "batch_avg", "batch_min", "batch_max", "reason"),
]
NEW_COLUMNS = [*OLD_COLUMNS, "pipeline", "part", "calls", "worker_rows", "statement"]
GRANTS = """
    grant usage on schema specjit to upgrade_lead, upgrade_analyst;
    grant execute on function specjit.explain to upgrade_lead with grant option;
    set role upgrade_lead;
    grant execute on function specjit.explain to upgrade_analyst;
    reset role;
"""


@pytest.fixture
def old(cluster):
    """A session in a database of its own, which has version 1.0."""
    with cluster.connect() as admin:
        admin.execute("create database upgraded")
        admin.execute(
            "create role upgrade_lead; create role upgrade_analyst; create role upgrade_other"
        )
        with cluster.connect(dbname="upgraded") as session:
            session.execute("create extension specjit version '1.0'")
            session.execute("create table t as select generate_series(1, 100) as i")
            session.execute("grant select on t to public")
            yield session
        admin.execute("drop database upgraded with (force)")
        admin.execute("drop role upgrade_lead, upgrade_analyst, upgrade_other")


def version(session):
    return session.value("select extversion from pg_extension where extname = 'specjit'")


def objects(session):
    """Each member of the extension, with all that the catalogs say of it but for its OIDs."""
    return session.rows("""
        select pg_describe_object(d.classid, d.objid, 0), to_jsonb(p) - 'oid' - 'pronamespace',
               c.relacl, pg_get_viewdef(c.oid), i.initprivs
        from pg_depend d
        join pg_extension e on (d.refclassid, d.refobjid) = (e.tableoid, e.oid)
        left join pg_proc p on (d.classid, d.objid) = (p.tableoid, p.oid)
        left join pg_class c on (d.classid, d.objid) = (c.tableoid, c.oid)
        left join pg_init_privs i on (d.classid, d.objid) = (i.classoid, i.objoid)
        where e.extname = 'specjit' order by 1
    """)


def explained(session, sql="select sum(i) from t"):
    cursor = session.connection.execute("select * from specjit.explain(%s)", (sql,))
    names = [column.name for column in cursor.description]
    return [dict(zip(names, row, strict=True)) for row in cursor]


def test_an_updated_extension_equals_a_new_one(old):
    before = objects(old)
    old.execute(UPDATE)
    updated = version(old), objects(old)
    old.execute("drop extension specjit; create extension specjit")
    assert updated == ("1.1", objects(old))
    assert version(old) == "1.1"
    assert objects(old) != before


def test_each_version_has_its_columns_even_in_a_session_that_was_open(old, cluster):
    def check(columns):
        rows = explained(old)
        assert list(rows[0]) == columns
        assert max(row["rows"] for row in rows) == 100
        (row,) = explained(old, "select * from generate_series(1, 9)")
        assert [name for name in columns if row[name] is not None] == ["reason"]

    check(OLD_COLUMNS)
    with cluster.connect(dbname="upgraded") as other:
        other.execute(UPDATE)
    check(NEW_COLUMNS)


def test_grants_and_settings_survive_and_are_still_dumped(old, cluster):
    def kept():
        dump = cluster.run("pg_dump", "--schema-only", "upgraded").splitlines()
        return [line for line in dump if "FUNCTION specjit.explain" in line], old.rows(f"""
            select proacl, proowner, proconfig, obj_description(oid, 'pg_proc')
            from pg_proc where oid = {EXPLAIN}
        """)

    old.execute(GRANTS)
    old.execute("alter function specjit.explain set work_mem = '5MB'")
    old.execute("comment on function specjit.explain is 'ours'")
    before = kept()
    assert len(before[0]) == 2
    old.execute(UPDATE)
    assert kept() == before

    old.execute("grant usage on schema specjit to upgrade_other; set role upgrade_analyst")
    assert list(explained(old)[0]) == NEW_COLUMNS
    old.execute("set role upgrade_other")
    with pytest.raises(psycopg.errors.InsufficientPrivilege, match="for function explain"):
        explained(old)


@pytest.mark.parametrize(
    ("kind", "definition", "use"),
    [
        ("view", "mine as select * from specjit.explain('select 1')", "select count(*) from mine"),
        (
            "function",
            "mine() returns bigint return (select count(*) from specjit.explain('select 1'))",
            "select mine()",
        ),
    ],
    ids=["view", "function"],
)
def test_a_dependent_object_stops_the_update_and_nothing_is_lost(old, kind, definition, use):
    old.execute(f"{GRANTS} create {kind} {definition}")
    before = objects(old), old.value(use)
    with pytest.raises(psycopg.errors.DependentObjectsStillExist) as refusal:
        old.execute(UPDATE)
    assert f"{kind} public.mine" in refusal.value.diag.message_detail
    assert "create them again" in refusal.value.diag.message_hint
    assert (objects(old), old.value(use)) == before
    assert version(old) == "1.0"

    old.execute(f"drop {kind} mine; {UPDATE}; create {kind} {definition}")
    assert (version(old), old.value(use)) == ("1.1", before[1])


def test_a_view_of_the_counters_survives_and_a_monitor_can_read_them(old):
    old.execute("create view mine as select * from specjit.stats")
    assert len(old.rows("select * from specjit.stats")[0]) == 11
    old.execute(UPDATE)
    assert len(old.rows("select * from mine")[0]) == 11
    old.execute("set role pg_monitor")
    assert len(old.rows("select * from specjit.stats")[0]) == 14


def test_the_old_version_lists_no_nested_statement(old):
    old.execute(
        "create function total() returns bigint language plpgsql"
        " as 'begin return (select sum(i) from t); end'"
    )
    assert not any(row["node"] == "Seq Scan on t" for row in explained(old, "select total()"))


def test_grants_on_what_a_monitor_is_given_are_still_dumped(old, cluster):
    def dumped():
        dump = cluster.run("pg_dump", "--schema-only", "upgraded").splitlines()
        return sorted(line for line in dump if line.startswith(("GRANT", "REVOKE")))

    old.execute(f"""
        {GRANTS} grant select on specjit.stats to upgrade_other;
        grant execute on function specjit.stats to upgrade_other
    """)
    before = dumped()
    old.execute(UPDATE)
    assert dumped() == before
    for role in ("upgrade_analyst", "pg_monitor"):
        assert old.value(f"select has_schema_privilege('{role}', 'specjit', 'usage')") == "t"


def test_the_script_calls_nothing_that_was_put_in_its_schema(old):
    old.execute("""
        create function specjit.cardinality(text[]) returns int language plpgsql
        as $$ begin raise 'called'; end $$
    """)
    path = old.value("show search_path")
    with old.connection.transaction():
        old.execute(UPDATE)
        assert old.value("show search_path") == path
    assert list(explained(old)[0]) == NEW_COLUMNS
