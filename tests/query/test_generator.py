"""A quick run of scripts/fuzz-queries, and proof that it notices and shrinks a difference."""

from dataclasses import replace

import pytest

from fuzzing import queries, runner, shrinker
from fuzzing.compare import compare
from fuzzing.schema import Column, Table
from fuzzing.tree import listed, optional, sql
from fuzzing.values import INT4

JIT_IS_ON = "current_setting('jit')::bool"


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
    shape = queries.Shape((Table("t", columns, rows),), ("enable_sort = off",), query)
    return shape, [queries.Trial((), query)]


def test_random_queries_agree_with_the_interpreter(fuzzed, tmp_path):
    totals = compare(fuzzed, range(1, 31), sets=10, out=tmp_path, shrink_seconds=20)
    assert not totals.scripts, totals.scripts[0].read_text()
    assert totals.counts["comparisons"] == 300
    assert totals.counts["comparisons of rows"] > 150
    assert totals.counts["shapes whose data was refused"] == 0
    assert not [state for state in totals.errors if state.startswith("42")], "invalid SQL"
    assert set(totals.sites) >= {"scan", "scan+aggregate", "aggregate", "join", "search", "form"}


def test_a_seed_decides_the_script_and_more_sets_only_add_to_it():
    def script(seed, sets):
        return runner.script(*queries.generate(seed, sets))

    assert script(7, 20).startswith(script(7, 5))
    assert script(7, 5) != script(8, 5)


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


def test_order_matters_only_where_the_plan_fixes_it(fuzzed):
    shape, _ = planted("id")
    trials = [queries.Trial((), sql(f"select id from t order by (id < 9) = {JIT_IS_ON}"))]
    assert runner.run(fuzzed, shape, trials).failure
    assert not runner.run(fuzzed, replace(shape, ordered=False), trials).failure


def test_a_failure_shrinks_to_what_causes_it(fuzzed):
    cause = f"(id = 37 and {JIT_IS_ON})::int"
    shape, trials = planted(cause)
    failure = runner.run(fuzzed, shape, trials).failure
    script = shrinker.reproduction(fuzzed, shape, trials, failure, seconds=600)

    assert "create table t (id int4);\ncopy t from stdin;\n37\n\\.\n" in script
    assert f"\nselect {cause} from t;\n" in script
    assert "enable_sort" not in script
    printed = fuzzed.run("psql", "-XAqt", stdin=script)
    assert printed.split() == ["====", "on", "0", "1", "====", "off", "0", "0"]
