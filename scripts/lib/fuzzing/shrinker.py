"""Makes a failing trial smaller for as long as it still fails in the same way."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from fuzzing import arrival, runner, script
from fuzzing.cases import Shape, Trial
from fuzzing.delivery import PLAIN
from fuzzing.runner import Failure
from fuzzing.schema import Table
from fuzzing.settings import LEAST_MEMORY
from harness import Cluster

T = TypeVar("T")

# Every step that still hangs costs this long.
_PATIENCE_WITH_A_HANG_SECONDS = 4


@dataclass(frozen=True)
class _Case:
    shape: Shape
    trial: Trial


def reproduction(
    cluster: Cluster, shape: Shape, trials: Sequence[Trial], failure: Failure, seconds: float
) -> str:
    """A psql script that shows the failure, as small as can be made in that time."""
    deadline = time.monotonic() + seconds
    trials = trials[: failure.trial + 1]
    # A failure that only an inspection meets would be lost without one.
    inspect = failure.kind != "difference"
    patience = _PATIENCE_WITH_A_HANG_SECONDS if failure.kind == "hang" else runner.PATIENCE_SECONDS

    def still_fails(case: _Case) -> bool:
        nonlocal failure
        result = runner.run(cluster, case.shape, [case.trial], inspect=inspect, patience=patience)
        if result.refused or not result.failure or result.failure.kind != failure.kind:
            return False
        failure = result.failure
        return True

    changes = tuple(change for trial in trials for change in trial.changes)
    case = _Case(shape, replace(trials[-1], changes=changes))
    # Otherwise it needs the queries that ran before it, and the script keeps them all.
    if still_fails(case):
        before = None
        while case is not before:
            before = case
            for step in _STEPS:
                case = _descend(case, step, still_fails, deadline)
        shape, trials = case.shape, [case.trial]
    comment = "".join(f"-- {line}\n" for line in [failure.kind, *failure.detail.splitlines()])
    return comment + script.comparisons(shape, trials, inspect=inspect)


def _descend(
    case: _Case,
    step: Callable[[_Case], Iterator[_Case]],
    still_fails: Callable[[_Case], bool],
    deadline: float,
) -> _Case:
    """Take each candidate that fails, and go on from the same place among its own."""
    place, candidates = 0, list(step(case))
    while place < len(candidates) and time.monotonic() < deadline:
        if still_fails(candidates[place]):
            case = candidates[place]
            candidates = list(step(case))
        else:
            place += 1
    return case


def _without_one(items: tuple[T, ...]) -> Iterator[tuple[T, ...]]:
    return (items[:i] + items[i + 1 :] for i in range(len(items)))


def _without_a_run(items: tuple[T, ...]) -> Iterator[tuple[T, ...]]:
    """Without a half, then without a quarter, and so on down to a thirty-second."""
    for length in sorted({-(-len(items) // 2**n) for n in range(1, 6)} - {0}, reverse=True):
        for start in range(0, len(items), length):
            yield items[:start] + items[start + length :]


def _with_shape(case: _Case, shape: Shape) -> _Case:
    return _Case(shape, case.trial)


def _with_table(case: _Case, table: Table) -> _Case:
    tables = tuple(table if old.name == table.name else old for old in case.shape.tables)
    return _with_shape(case, replace(case.shape, tables=tables))


def _simpler_runs(case: _Case) -> Iterator[_Case]:
    shape, trial = case.shape, case.trial
    if trial.arrival:
        yield _Case(shape, replace(trial, arrival=None))
    if trial.arrival not in (None, arrival.at_row(2)):  # which needs the fewest rows
        yield _Case(shape, replace(trial, arrival=arrival.at_row(2)))
    if trial.hand_back_interval:
        yield _Case(shape, replace(trial, hand_back_interval=0))
    if trial.hand_back_interval > 2:  # likewise
        yield _Case(shape, replace(trial, hand_back_interval=2))
    if trial.delivery != PLAIN:
        yield _Case(shape, replace(trial, delivery=PLAIN))
    for steps in _without_a_run(trial.delivery.steps):
        yield _Case(shape, replace(trial, delivery=replace(trial.delivery, steps=steps)))


def _simpler_queries(case: _Case) -> Iterator[_Case]:
    for query in case.trial.query.reductions():
        yield _Case(case.shape, replace(case.trial, query=query))


def _simpler_setups(case: _Case) -> Iterator[_Case]:
    shape, trial = case.shape, case.trial
    for changes in _without_a_run(trial.changes):
        yield _Case(shape, replace(trial, changes=changes))
    for tables in _without_one(shape.tables):
        if {change.table for change in trial.changes} <= {table.name for table in tables}:
            yield _with_shape(case, replace(shape, tables=tables))
    for settings in _without_one(shape.settings):
        # With hashing allowed again, an aggregate could spill, and the order would be open.
        rehashes = "enable_hashagg = off" in set(shape.settings) - set(settings)
        if not (rehashes and LEAST_MEMORY in settings):
            yield _with_shape(case, replace(shape, settings=settings))
    for table in shape.tables:
        for indexes in _without_one(table.indexes):
            yield _with_table(case, replace(table, indexes=indexes))
        if table.partitioned:
            yield _with_table(case, replace(table, partitioned=False))
        if table.fillfactor < 100:
            yield _with_table(case, replace(table, fillfactor=100))


def _narrower_tables(case: _Case) -> Iterator[_Case]:
    for table in case.shape.tables:
        for columns in _without_a_run(table.columns):
            yield _with_table(case, replace(table, columns=columns))


def _fewer_rows(case: _Case) -> Iterator[_Case]:
    for table in case.shape.tables:
        for rows in _without_a_run(table.rows):
            yield _with_table(case, replace(table, rows=rows))
    changes = case.trial.changes
    for i, change in enumerate(changes):
        for rows in _without_a_run(change.rows):
            fewer = (*changes[:i], replace(change, rows=rows), *changes[i + 1 :])
            yield _Case(case.shape, replace(case.trial, changes=fewer))


_STEPS = (_simpler_runs, _simpler_queries, _simpler_setups, _narrower_tables, _fewer_rows)
