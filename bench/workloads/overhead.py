"""Queries that a JIT provider can only slow down, and the delays before a kernel runs."""

from bench.model import Dataset, Delay, FirstRun, Size, Workload
from bench.sqlfile import read_queries
from harness.cli import ROOT

_TABLES = (Dataset("overhead", (ROOT / "bench" / "tables" / "overhead.sql").read_text()),)

_PARALLEL = """
    set max_parallel_workers_per_gather = 1; set min_parallel_table_scan_size = 0;
    set parallel_setup_cost = 0; set parallel_tuple_cost = 0"""

_GENERIC_PLAN = """
    set plan_cache_mode = force_generic_plan;
    prepare pruned (int) as select sum(amount) from parted500 where k = $1 and v >= 0"""

# What a driver asks on connecting: the types that some others are made of.
_TYPE_WALK = """
    with recursive described as not materialized (
        select t.oid, n.nspname, t.typname, t.typtype, t.typelem, t.typbasetype, r.rngsubtype,
               (select array_agg(atttypid order by attnum) from pg_attribute
                where attrelid = t.typrelid and attnum > 0 and not attisdropped) as fields
        from pg_type t join pg_namespace n on n.oid = t.typnamespace
        left join pg_range r on r.rngtypid = t.oid
    ), walk as (
        select *, 0 as depth from described where typname in ('_pg_class', '_tstzrange')
        union all
        select d.*, w.depth + 1 from described d, walk w
        where d.oid = w.typelem or d.oid = any (w.fields) or d.oid = w.rngsubtype
           or d.oid = w.typbasetype
    )
    select distinct * from walk order by depth desc, oid"""

# Temporary, because the runner analyses every table that it loads.
_UNANALYSED = """
    create temp table authors as select n as id, 'author ' || n as name
        from generate_series(1, 20) n;
    create temp table books as select n as id, n % 20 + 1 as author, 'book ' || n as title
        from generate_series(1, 100) n;
    create temp table reviews as select n as id, n % 100 + 1 as book, n % 5 as stars
        from generate_series(1, 300) n"""

_NESTED_JSON = """
    select json_agg(json_build_object('name', a.name, 'books', b.list)) from authors a
    left join lateral (
        select json_agg(json_build_object('title', b.title, 'reviews', r.list)) as list from books b
        left join lateral (
            select json_agg(json_build_object('stars', r.stars)) as list
            from reviews r where r.book = b.id) r on true
        where b.author = a.id) b on true"""

_LIMIT_0 = """
    select * from (
        select k, (select sum(amount) from medium b where b.v > a.v) from medium a order by 2
    ) costly limit 0"""


def _first_runs() -> list[FirstRun]:
    arms = " ".join(f"when v = {n} then {n * 3}" for n in range(2000))
    terms = " or ".join(f"v + k = {n * 7}" for n in range(1000))
    filtered = ", ".join(f"sum(amount) filter (where v = {n})" for n in range(400))
    columns = " + ".join(f"coalesce(c{n}, 0)" for n in range(25, 1001, 25))
    by_partition = "select count(*), sum(amount) from parted{} where v > 10"
    filtered_sum = "select sum(amount) from {} where v > 10"
    return [
        FirstRun("500 partitions", by_partition.format(500), _TABLES),
        FirstRun("2,000 partitions", by_partition.format(2000), _TABLES),
        FirstRun("pruned plan x 1,000", "execute pruned(77)", _TABLES, _GENERIC_PLAN, 1000),
        FirstRun("2,000-arm CASE", f"select sum(case {arms} end) from small", _TABLES),
        FirstRun("1,000 ORs", f"select count(*) from small where {terms}", _TABLES),
        FirstRun("400 filtered aggregates", f"select {filtered} from small", _TABLES),
        FirstRun("1,000 nullable columns", f"select sum({columns}) from wide", _TABLES),
        FirstRun("walk of pg_type", _TYPE_WALK, _TABLES),
        FirstRun("nested lateral JSON", _NESTED_JSON, _TABLES, _UNANALYSED),
        FirstRun("LIMIT 0", _LIMIT_0, _TABLES),
        FirstRun("SQL function x 100,000", "select sum(scaled(v)) from medium", _TABLES),
        FirstRun("short parallel query", filtered_sum.format("medium"), _TABLES, _PARALLEL),
        FirstRun(
            "a million one-row groups",
            "select k, sum(amount) from singles group by k having sum(amount) = 37",
            _TABLES,
        ),
        FirstRun(
            "short query x 1,000", filtered_sum.format("small"), _TABLES, "", 1000, must_gain=True
        ),
    ]


def _delays() -> list[Delay]:
    q1 = next(iter(read_queries(ROOT / "bench" / "workloads" / "tpch.sql", _TABLES))).sql
    scan = "select sum(amount) from medium where v > 10"
    in_worker = f"{_PARALLEL}; set parallel_leader_participation = off"
    return [
        Delay("cached, new connection", scan, _TABLES, 0.0005, cached=True),
        Delay("cached, parallel worker", scan, _TABLES, 0.0005, cached=True, setup=in_worker),
        Delay("Q1, hot to ready", q1, _TABLES, 0.150, cached=False),
    ]


def overhead(_: Size) -> Workload:
    """jit_above_cost = 0 does what inflated costs would, and cannot change a plan."""
    return Workload(
        "overhead", [*_first_runs(), *_delays()], {"jit_above_cost": 0}, specjit_only=True
    )


def pruning(_: Size) -> Workload:
    """Ten thousand partitions, pruned to one by the planner, and by the executor."""
    script = (ROOT / "bench" / "tables" / "partitions.sql").read_text()
    tables = (Dataset("partitions", script, frozen=False),)
    literal = "select sum(amount) from parted where k = 77 and v >= 0"
    generic = _GENERIC_PLAN.replace("parted500", "parted")
    cases = [
        FirstRun("by the planner", literal, tables),
        FirstRun("by the planner x 1,000", literal, tables, "", 1000),
        FirstRun("by the executor x 100", "execute pruned(77)", tables, generic, 100),
    ]
    return Workload("pruning", [*cases], {"jit_above_cost": 0}, specjit_only=True)
