"""A quick run of scripts/fuzz-queries, and proof that it notices and shrinks a difference."""

from dataclasses import replace

import pytest

from fuzzing import arrival, keys, order_traits, plans, queries, runner, script, settings, shrinker
from fuzzing.cases import Shape, Trial
from fuzzing.compare import compare
from fuzzing.delivery import COMMIT, Delivery
from fuzzing.schema import Change, Column, Table
from fuzzing.tree import listed, optional, sql
from fuzzing.values import CREATE_ENUM, INT4, quote
from harness import Cluster

JIT_IS_ON = "current_setting('jit')::bool"
# Between them, these have all that follows. A change to the generator may call for others.
SEEDS = (*range(8, 19), *range(20, 29), *range(30, 34), 48, 66, 81)
EXERCISED = (
    "shapes in which a kernel arrived mid-query",
    "shapes that changed a setting as they ran",
    "shapes that rescanned",
    "shapes that spilled",
    "shapes that had workers",
    "comparisons in plain adaptive mode",
    "comparisons with forced hand-backs",
    "comparisons through a cursor",
    "comparisons through a cursor that went back",
    "comparisons through a held cursor",
    "comparisons with a setting changed between fetches",
    "comparisons of rows before an error",
)
# Likewise, for a campaign of joins alone.
JOIN_SEEDS = (20, 38, 41, 56, 67, 70, 93, 119, 120, 220, 469)
JOIN_TRAITS = (
    *(f"among {count} in all" for count in range(1, 6)),
    *(f"of type {kind}" for kind in ("inner", "left", "right", "full", "semi", "anti")),
    *(f"on {kind.name}" for kind in keys.KINDS),
    *(f"under {way}Aggregate" for way in ("", "Hash", "Group")),
    *(f"under {node}" for node in ("Append", "Subquery Scan", "Result", "Limit")),
    *(f"whose outer side is {node}" for node in ("Append", "Subquery Scan", "Result", "Limit")),
    *(f"whose inner side is {node}" for node in ("Append", "Subquery Scan", "Result")),
    *(f"with a {a}table in {b}" for a in ("", "shared ") for b in ("one batch", "batches")),
    *(f"rescanned, with its table {fate}" for fate in ("kept", "rebuilt")),
    "that is probe 4 of a row",
    "under no aggregate",
    "under groups that spilled",
    "with a computed key",
    "with several keys",
    "with a join filter",
    "with a unique inner side",
    "with joins on both sides",
)
INDEX_SEEDS = (*range(1, 36), 64)
#: With the first version that plans each.
LATER_JOIN_TRAITS = {"of type right anti": 16, "of type right semi": 18}


@pytest.fixture
def fuzzed(preloaded_cluster):
    since = preloaded_cluster.log_position()
    yield preloaded_cluster
    assert not preloaded_cluster.crashed(since), preloaded_cluster.log(since)


def planted(expression):
    """A shape and a trial in which `expression` is one part among many that do not matter."""
    columns = tuple(Column(name, INT4, spread=10) for name in ("a", "id", "b", "c"))
    rows = tuple({column.name: str(i) for column in columns} for i in range(50))
    target = sql("(", sql(expression, family="int"), " + c)", family="int")
    query = sql("select ", listed(["a * 2", target, "b"]), " from t", optional(" where b >= 0"))
    shape = Shape((Table("t", columns, rows),), ("enable_sort = off",), query)
    return shape, [Trial((), query)]


def test_random_queries_agree_with_the_interpreter(fuzzed, tmp_path):
    totals = compare(fuzzed, SEEDS, sets=10, out=tmp_path, shrink_seconds=20)
    assert not totals.scripts, totals.scripts[0].read_text()
    assert totals.counts["comparisons"] > 250
    assert totals.counts["comparisons of rows"] > 150
    assert [name for name in EXERCISED if not totals.counts[name]] == []
    assert totals.counts["shapes whose data was refused"] == 0
    assert not [state for state in totals.errors if state.startswith("42")], "invalid SQL"
    assert set(totals.sites) >= {"scan", "scan+aggregate", "aggregate", "join", "search", "form"}


def test_random_joins_of_every_kind_agree_with_the_interpreter(fuzzed, tmp_path):
    totals = compare(fuzzed, JOIN_SEEDS, sets=2, out=tmp_path, shrink_seconds=20, focus="joins")
    assert not totals.scripts, totals.scripts[0].read_text()
    later = [
        name for name, since in LATER_JOIN_TRAITS.items() if fuzzed.installation.major >= since
    ]
    assert [name for name in (*JOIN_TRAITS, *later) if not totals.joins[name]] == []
    assert totals.counts["comparisons of rows"] >= len(JOIN_SEEDS)
    assert totals.counts["shapes whose data was refused"] == 0
    assert not [state for state in totals.errors if state.startswith("42")], "invalid SQL"


def test_random_uses_of_indexes_agree_with_the_interpreter(fuzzed, tmp_path):
    totals = compare(fuzzed, INDEX_SEEDS, sets=3, out=tmp_path, shrink_seconds=20, focus="indexes")
    assert not totals.scripts, totals.scripts[0].read_text()
    assert set(totals.parts) >= {"index", "bitmap", "material", "loop", "limit"}
    assert set(totals.sites) >= {"search", "hint", "recheck"}
    assert not [state for state in totals.errors if state.startswith("42")], "invalid SQL"


def test_random_groupings_agree_with_the_interpreter(fuzzed, tmp_path):
    seeds = (*range(1, 8), 21, 27, 34, 41, 48, 50, 52)
    totals = compare(fuzzed, seeds, sets=3, out=tmp_path, shrink_seconds=20, focus="groups")
    assert not totals.scripts, totals.scripts[0].read_text()
    assert set(totals.parts) >= {"aggregate", "presort", "finish"}
    assert not [state for state in totals.errors if state.startswith("42")], "invalid SQL"


def test_random_functions_agree_with_the_interpreter(fuzzed, tmp_path):
    seeds = range(1, 16)
    totals = compare(fuzzed, seeds, sets=3, out=tmp_path, shrink_seconds=20, focus="functions")
    assert not totals.scripts, totals.scripts[0].read_text()
    assert totals.counts["comparisons of rows"] >= len(seeds)
    assert not [state for state in totals.errors if state.startswith("42")], "invalid SQL"


@pytest.mark.parametrize(
    ("focus", "seeds", "site", "kernel"),
    [
        ("sorts", (4, 11, 28, 82), "compare", "form"),
        ("windows", (11, 14, 148), "window", "argument"),
    ],
    ids=["sorts", "windows"],
)
def test_random_orders_agree_with_the_interpreter(fuzzed, tmp_path, focus, seeds, site, kernel):
    totals = compare(fuzzed, seeds, sets=2, out=tmp_path, shrink_seconds=20, focus=focus)
    assert not totals.scripts, totals.scripts[0].read_text()
    assert set(totals.sites) >= {site, kernel}
    assert [name for name in order_traits.TRAITS[site] if not totals.orders[name]] == []
    assert totals.counts["shapes whose data was refused"] == 0
    assert not [state for state in totals.errors if state.startswith("42")], "invalid SQL"


def test_keys_are_equal_exactly_if_their_integers_are(db):
    """The bound on a join's size rests on this, and so does its having any rows."""
    db.execute(f"set jit = off; {CREATE_ENUM}")
    for kind in {kind.name: kind for kind in keys.KINDS}.values():
        numbers = range(-(kind.capacity // 4), kind.capacity - kind.capacity // 4)
        chosen = {*numbers[:30], *numbers[-30:], *(n for n in range(-30, 30) if n in numbers)}
        first, last = (
            ", ".join(f"({n}, {quote(type_.ordinary(n))}::{type_.name})" for n in chosen)
            for type_ in (kind.types[0], kind.types[-1])
        )
        for rule in ("@", *kind.computed, *kind.raising):
            assert db.rows(f"""
                select count(*), bool_and(a.n = b.n)
                from (values {first}) a(n, v) join (values {last}) b(n, v)
                  on {rule.replace("@", "a.v")} = {rule.replace("@", "b.v")}
            """) == [(str(len(chosen)), "t")], (kind.name, rule)


def test_a_seed_decides_the_script_and_more_sets_only_add_to_it():
    def text(seed, sets):
        return script.comparisons(*queries.generate(seed, sets))

    assert text(7, 20).startswith(text(7, 5))
    assert text(7, 5) != text(8, 5)


@pytest.mark.parametrize(
    "expression",
    [
        f"(id = 37 and {JIT_IS_ON})::int",
        f"1 / (id - 37 + (not {JIT_IS_ON})::int * 100)",
        f"case when {JIT_IS_ON} then noisy(id) else id end",
    ],
    ids=["answer", "error", "notice"],
)
def test_a_planted_difference_is_noticed(fuzzed, expression):
    assert runner.run(fuzzed, *planted(expression)).failure.kind == "difference"


SPILL = (settings.LEAST_MEMORY, "hash_mem_multiplier = 1", "enable_sort = off")
WORKERS = (*settings.PARALLEL, "parallel_leader_participation = off")
GROUPS = "select id, count(*) from t group by 1"
# A setting that is read with jit on is read as it is, and with jit off as UTC.
ZONE = f"case when {JIT_IS_ON} then current_setting('timezone') else 'UTC' end"
IN_TOKYO = "set local timezone = 'Asia/Tokyo'"


def numbers(query, settings=(), rows=50, **trial):
    """A query on t(id), which counts from 0."""
    table = Table("t", (Column("id", INT4, 1),), tuple({"id": str(i)} for i in range(rows)))
    shape = Shape((table,), ("timezone = 'UTC'", *settings), sql(query))
    return shape, [Trial((), shape.query, **trial)]


def cursor(*steps, kind="scroll cursor"):
    return Delivery(f"declare c {kind} for @", steps)


def wrong_at(condition):
    return f"({condition} and {JIT_IS_ON})"


# Each has a query, what makes it differ, and something like that with which it does not.
DIMENSIONS = {
    "arrival": (
        "select " + wrong_at("current_setting('specjit.debug_arrival_row') = '7'"),
        {"arrival": arrival.at_row(7)},
        {"arrival": arrival.at_row(8)},
    ),
    "adaptive": (
        "select " + wrong_at("current_setting('specjit.mode') = 'adaptive'"),
        {"arrival": arrival.ADAPTIVE},
        {},
    ),
    "hand-backs": (
        "select " + wrong_at("current_setting('specjit.debug_hand_back_interval') = '7'"),
        {"hand_back_interval": 7},
        {"hand_back_interval": 3},
    ),
    "cursor": (
        f"select {wrong_at('id = 3')} from t",
        {"delivery": cursor("move 9 in c", "fetch backward 5 from c")},
        {"delivery": cursor("move 9 in c", "fetch backward 4 from c")},
    ),
    "held cursor": (
        f"select {wrong_at('id = 3')} from t",
        {"delivery": cursor(COMMIT, "fetch all from c", kind="cursor with hold")},
        {"delivery": cursor(COMMIT, "fetch 3 from c", kind="cursor with hold")},
    ),
    "rows before an error": (
        f"select {wrong_at('id = 3')}, 1 / (id - 9) from t",
        {"delivery": cursor("fetch 5 from c", "fetch all from c")},
        {},
    ),
    "setting between fetches": (
        f"select {ZONE} from t",
        {"delivery": cursor("fetch 1 from c", IN_TOKYO, "fetch 1 from c")},
        {"delivery": cursor("fetch 1 from c", "fetch 1 from c", IN_TOKYO)},
    ),
    "setting changed by the query": (
        f"select case id when 50 then turn(id, 'timezone', 'Asia/Tokyo', 'UTC') end, {ZONE} from t",
        {"rows": 52},
        {"rows": 50},
    ),
    "rescan": (
        f"select (select count(*) from t u where u.id < t.id and {wrong_at('t.id = 3')}) from t",
        {"rows": 4},
        {"rows": 3},
    ),
    "spill": (
        f"select id, count(*), {wrong_at('id = 1999')} from t group by 1",
        {"settings": SPILL, "rows": 2000},
        {"settings": SPILL, "rows": 1999},
    ),
    "workers": (
        f"select {wrong_at('id = 1999')} from t",
        {"settings": WORKERS, "rows": 2000},
        {"settings": WORKERS, "rows": 1999},
    ),
}
SHOWN_BY_THE_PLAN = {"rescan": "rescanned", "spill": "spilled_groups", "workers": "had_workers"}


@pytest.mark.parametrize("dimension", DIMENSIONS)
def test_a_difference_is_noticed_in_each_way_of_running_a_query(fuzzed, dimension):
    query, differs, agrees = DIMENSIONS[dimension]
    assert (
        runner.run(fuzzed, *numbers(query, **differs), inspect=False).failure.kind == "difference"
    )
    agreed = runner.run(fuzzed, *numbers(query, **agrees), inspect=dimension in SHOWN_BY_THE_PLAN)
    assert agreed.failure is None
    if dimension in SHOWN_BY_THE_PLAN:
        assert getattr(plans.read(agreed.printed["plan"][0]), SHOWN_BY_THE_PLAN[dimension])


@pytest.mark.parametrize(
    ("query", "settings", "rows", "excused"),
    [
        (GROUPS, SPILL, 2000, True),
        (GROUPS, SPILL, 20, False),
        ("select id from t", SPILL, 5000, False),
        ("select id from t", WORKERS, 5000, True),
        ("select id from t", (*WORKERS, "max_parallel_workers = 0"), 5000, False),
    ],
    ids=["spilled groups", "groups that fit", "a spilled sort", "workers", "none launched"],
)
def test_another_order_is_excused_only_by_what_the_plan_did(fuzzed, query, settings, rows, excused):
    case = numbers(f"{query} order by (id < 9) = {JIT_IS_ON}", settings, rows)
    result = runner.run(fuzzed, *case, inspect=False)
    assert (bool(result.excused), result.failure is None) == (excused, excused)


def test_an_internal_error_in_the_log_is_a_failure(fuzzed):
    shape, (trial,) = numbers("select 1")
    logs = Change("t", "do $$ begin raise log 'specjit: internal error: planted'; end $$;")
    with Cluster(fuzzed.installation, fuzzed.settings) as cluster:
        failure = runner.run(
            cluster, shape, [replace(trial, changes=(logs,))], inspect=False
        ).failure
    assert (failure.kind, failure.detail) == ("internal error", "specjit: internal error: planted")


def test_a_hang_is_a_failure_after_which_the_campaign_goes_on(fuzzed):
    with Cluster(fuzzed.installation, fuzzed.settings) as cluster:
        hung = runner.run(cluster, *numbers("select pg_sleep(600)"), inspect=False, patience=0.5)
        assert hung.failure.kind == "hang"
        assert runner.run(cluster, *numbers("select 1"), inspect=False).failure is None


def test_a_failure_shrinks_to_what_causes_it(fuzzed):
    cause = f"(id = 37 and {JIT_IS_ON})::int"
    shape, trials = planted(cause)
    failure = runner.run(fuzzed, shape, trials).failure
    shrunk = shrinker.reproduction(fuzzed, shape, trials, failure, seconds=600)

    assert "create table t (id int4);\ncopy t from stdin;\n37\n\\.\n" in shrunk
    assert f"\nselect {cause} from t;\n" in shrunk
    assert "enable_sort" not in shrunk
    printed = fuzzed.run("psql", "-XAqt", stdin=shrunk)
    assert printed.split() == ["====", "on", "0", "1", "====", "off", "0", "0"]


def test_a_failure_shrinks_to_the_steps_and_the_arrival_that_it_needs(fuzzed):
    steps = (
        "fetch 2 from c",
        "set local work_mem = '64kB'",
        IN_TOKYO,
        "fetch 1 from c",
        "move 9 in c",
    )
    query = f"select {ZONE} from t where current_setting('specjit.debug_arrival_row') = '7'"
    shape, trials = numbers(query, rows=4, delivery=cursor(*steps), arrival=arrival.at_row(7))
    failure = runner.run(fuzzed, shape, trials).failure
    shrunk = shrinker.reproduction(fuzzed, shape, trials, failure, seconds=600)

    assert f"for {query};\n{IN_TOKYO};\nfetch 1 from c;\nrollback;" in shrunk
    printed = fuzzed.run("psql", "-XAqt", stdin=shrunk)
    assert printed.split()[3:] == ["====", "on", "0", "Asia/Tokyo", "====", "off", "0", "UTC"]
