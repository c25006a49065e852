"""A table sharded with postgres_fdw, as docs/cluster.md sets it up."""

from contextlib import ExitStack

import pytest

from manual_support import examples, run_example
from support import FUSED, GROUPING, JOIN, SEARCH, TRANSITION, Database

SHARD_ROWS = 20000
PUSHED_DOWN = """
    select region, count(*), sum(amount * 1.19), avg(amount), stddev(amount), max(booked)
    from sales where amount > 10 group by region
"""


class Sharded:
    """Connections to the coordinator and to each shard."""

    def __init__(self, coordinator, shards):
        self.coordinator = coordinator
        self.shards = shards

    def check(self, sql, *, ordered=False):
        """Compare with jit = off on every server. Gives the rows that each shard's kernels took."""
        __tracebackhide__ = True
        expected, stock_rows = self._run(sql, False, ordered)
        actual, rows = self._run(sql, True, ordered)
        assert actual == expected, sql
        assert stock_rows == [0, 0]
        return actual, rows

    def configure_shards(self, settings):
        """Changing a server's options makes postgres_fdw connect again."""
        for server in ("shard1", "shard2"):
            self.coordinator.execute(f"alter server {server} options (set options '{settings}')")

    def count(self, name):
        return [shard.counter(name) for shard in self.shards]

    def _run(self, sql, jit, ordered):
        self.configure_shards(f"-c jit={jit}")
        before = self.count("rows")
        outcome = self.coordinator.outcome(sql, jit=jit, ordered=ordered)
        return outcome, [now - then for now, then in zip(self.count("rows"), before, strict=True)]


@pytest.fixture(scope="module")
def servers(new_module_cluster):
    coordinator = new_module_cluster()
    # Preloaded, so that specjit.stats counts the work of postgres_fdw's connections.
    shards = [new_module_cluster({"shared_preload_libraries": "specjit"}) for _ in range(2)]
    hosts = [f"--set=shard{number}={shard.directory}" for number, shard in enumerate(shards, 1)]
    places = {"-- On each shard": shards, "-- On the coordinator": [coordinator]}
    for example in examples("docs/cluster.md"):
        for cluster in places[example.sql.splitlines()[0]]:
            run_example(cluster, example, *hosts)
    for number, shard in enumerate(shards, 1):
        shard.psql("--command=analyze sales")
        coordinator.psql(f"--command=alter server shard{number} options (add options '')")
    return coordinator, *shards


@pytest.fixture(params=["async", "sync"])
def sharded(request, servers):
    with ExitStack() as stack:
        coordinator, *shards = (stack.enter_context(Database(server)) for server in servers)
        coordinator.set("enable_async_append", request.param == "async")
        assert ("Async" in coordinator.plan(PUSHED_DOWN)) == (request.param == "async")
        yield Sharded(coordinator, shards)


def kinds(db):
    return {kind for (kind,) in db.rows("select kind from specjit.kernels")}


def test_each_shard_compiles_its_share_of_an_aggregate(sharded):
    assert sharded.coordinator.plan(PUSHED_DOWN).count("Aggregate on") == 2
    for db in (sharded.coordinator, *sharded.shards):
        db.execute("set jit = off; select specjit.reset_cache()")
    outcome, rows = sharded.check(PUSHED_DOWN)
    assert len(outcome.rows) == 10
    assert min(rows) >= SHARD_ROWS
    assert all("aggregate" in kinds(shard) for shard in sharded.shards)
    assert "aggregate" not in kinds(sharded.coordinator)


def test_a_pruned_shard_does_nothing(sharded):
    sql = "select region, count(distinct customer) from sales where region > 6 group by 1"
    _, (first, second) = sharded.check(sql)
    assert first == 0
    assert second >= SHARD_ROWS


@pytest.mark.parametrize(
    "sql",
    [
        "select customer, amount from sales where amount * 2 > 190",
        "select region, booked, sum(amount) from sales group by 1, 2",
    ],
)
def test_kernels_carry_on_between_fetches(sharded, sql):
    outcome, rows = sharded.check(sql)
    assert len(outcome.rows) > 500  # a FETCH takes 100
    assert min(rows) >= SHARD_ROWS


@pytest.mark.parametrize(
    ("sql", "sites"),
    [
        ("select sum(amount), count(distinct customer) from sales where amount > 90", TRANSITION),
        ("select customer, avg(amount) from sales where amount > 90 group by 1", GROUPING),
    ],
)
def test_the_coordinator_compiles_what_is_not_pushed_down(sharded, sql, sites):
    assert min(sharded.check(sql)[1]) >= SHARD_ROWS
    sharded.coordinator.check(sql, sites, has="fixed_sum", handed_back=0)


def test_a_join_to_a_local_table(sharded):
    db = sharded.coordinator
    db.execute("""
        set enable_nestloop = off; set enable_mergejoin = off;
        create temp table regular as select generate_series(1, 900, 30) as customer; analyze regular
    """)
    sql = "select customer, amount from sales join regular using (customer) where amount > 90"
    assert min(sharded.check(sql)[1]) >= SHARD_ROWS
    db.check(sql, JOIN, has="probe", handed_back=0)


def test_local_and_foreign_rows_share_groups(sharded):
    db = sharded.coordinator
    db.execute("""
        set enable_partitionwise_aggregate = off; set enable_sort = off;
        create temp table mixed (like sales);
        create temp table here () inherits (mixed);
        create foreign table pg_temp.there () inherits (mixed)
            server shard1 options (schema_name 'public', table_name 'sales');
        create temp table here_too () inherits (mixed);
        insert into here select * from sales2 where amount > 80;
        insert into here_too select * from here
    """)
    sql = "select customer, count(*), sum(amount) from mixed where amount > 90 group by 1"
    assert sharded.check(sql)[1][0] >= SHARD_ROWS
    db.check(
        sql,
        GROUPING if "Async" in db.plan(sql) else FUSED,
        has="find_group fixed_sum",
        handed_back=0,
    )


def test_a_shards_error_arrives_as_it_would(sharded):
    sql = "select region, sum(customer * 3000000) from sales where region < 5 group by 1"
    outcome, _ = sharded.check(sql)
    assert outcome.error == ("22003", "integer out of range")


def test_a_pushed_down_update(sharded):
    sql = "update sales set amount = amount * 1.19 where customer = 7 returning *"
    outcome, rows = sharded.check(sql)
    assert outcome.rows
    assert min(rows) >= SHARD_ROWS


def test_a_cursors_index_search_is_the_servers(sharded):
    """postgres_fdw does not say NO SCROLL."""
    shard = sharded.shards[0]
    sql = "select amount from sales where region = 1 and customer = 1 and booked = '2024-01-02'"
    shard.execute("set jit = off; create index found on sales (region, customer, booked)")
    try:
        shard.execute("select specjit.reset_cache()")
        assert sharded.check(sql)[0].rows
        assert "search" not in kinds(shard)
        shard.check(sql, SEARCH, has="search", handed_back=0)
    finally:
        shard.execute("drop index found")


def test_a_shard_gets_hot_across_queries(sharded):
    expected, _ = sharded.check(PUSHED_DOWN)
    for shard in sharded.shards:
        shard.execute("set jit = off; select specjit.reset_cache()")
    sharded.configure_shards("-c specjit.mode=adaptive")
    before = sharded.count("rows")

    def both_have_changed_over():
        assert sharded.coordinator.outcome(PUSHED_DOWN, jit=True) == expected
        return all(now > then for now, then in zip(sharded.count("rows"), before, strict=True))

    assert not both_have_changed_over(), "one run is too little work to compile for"
    sharded.coordinator.cluster.wait_until(both_have_changed_over, "the shards' kernels")
