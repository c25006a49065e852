"""Asks the server what a trial's plan really did: whether it had workers, spilled or rescanned.

A query that raises an error has no EXPLAIN ANALYZE. Its plain EXPLAIN then stands in, with the
messages that the server sends about the temporary files it had made.
"""

import re
from dataclasses import dataclass

from fuzzing import join_traits, order_traits
from fuzzing.cases import Trial


@dataclass(frozen=True)
class Plan:
    had_workers: bool
    spilled_groups: bool
    #: Whether any node wrote to disk.
    spilled: bool
    rescanned: bool
    changed_a_setting: bool
    #: What its hash joins were like, and what was around them.
    joins: frozenset[str]
    #: Likewise for its sorts and windows, each with the site that should have run it.
    orders: frozenset[tuple[str, str]]

    @property
    def leaves_order_open(self) -> bool:
        return self.had_workers or self.spilled_groups


def script(trial: Trial) -> str:
    # A cursor is planned for its first rows, and without workers.
    statement = trial.delivery.around(trial.query) if trial.delivery.is_cursor else trial.query
    return f"""begin; set local log_temp_files = 0; set local client_min_messages = log;
explain (verbose, costs off) {statement};
explain (analyze, costs off, timing off) {statement};
select 'changed a setting' where current_setting('fuzz.turned', true) <> '';
rollback;"""


def read(output: bytes) -> Plan:
    text = output.decode(errors="replace")

    def has(pattern: str) -> bool:
        return re.search(pattern, text, re.MULTILINE) is not None

    raised, spilled = has("ERROR:  "), has(r"LOG:  \w+: temporary file")
    had_workers = has("Workers Planned") if raised else has("Workers Launched: [1-9]")
    hashed = has("(Hash|Mixed)Aggregate")
    return Plan(
        had_workers=had_workers,
        spilled_groups=hashed and spilled if raised else has(r"Batches: \d+ .*Disk Usage"),
        spilled=spilled,
        # Each worker counts as a loop.
        rescanned=not had_workers and has(r"loops=([2-9]|\d\d)"),
        changed_a_setting=has("^changed a setting"),
        joins=frozenset(join_traits.of(text)),
        orders=frozenset(order_traits.of(text)),
    )
