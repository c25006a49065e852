"""Run sqlsmith against a throwaway server in which everything is compiled, and report crashes,
failures to compile, and internal errors that do not happen with jit = off."""

import re
import shutil
import subprocess
import time
from collections import Counter
from pathlib import Path

import psycopg

from fuzzing import campaign
from harness import Cluster, HarnessError, Session, cli
from harness.process import environment

_PROGRAM = "scripts/sqlsmith"
_ROLE = "smith"
_SCHEMA = Path(__file__).with_suffix(".sql")
_STATEMENTS_PER_ROUND = 300
_ROUND_SECONDS = 300
# A client loses its connection before the postmaster logs the crash.
_CRASH_NOTICE_SECONDS = 2
_COUNTERS = ("compiles", "failures", "rows", "handed_back")
# With --verbose, sqlsmith prints one of these for each statement.
_MARKS = {".": "succeeded", "e": "raised", "S": "raised", "t": "timed out", "C": "disconnected"}
_SAMPLE = re.compile(r"tablesample \w+ \([\d.]+\)")
_LOGGED_FAULT = re.compile(r"^.*(?:LOG|WARNING):  specjit: .*$", re.MULTILINE)
_LOGGED_CRASH = re.compile(
    r"^.*(?:was terminated by signal|PANIC: |TRAP: ).*\n(?:.*DETAIL: .*\n(?:\t.*\n)*)?",
    re.MULTILINE,
)


class Smith:
    """Rounds of sqlsmith, each a new process with a seed of its own."""

    def __init__(self, cluster: Cluster, seconds: float) -> None:
        self.cluster = cluster
        self.deadline = time.monotonic() + seconds
        self.counts = Counter[str]()
        self.findings = Counter[str]()

    def run_round(self, seed: int) -> None:
        since, before = self.cluster.log_position(), self._counters()
        for statement in self._run_sqlsmith(seed):
            if time.monotonic() < self.deadline:
                self._inspect(seed, statement)
        self.cluster.wait_until_ready()
        log = self.cluster.log(since)
        for line in _LOGGED_FAULT.findall(log):
            self._report("logged faults", seed, line)
        if self.cluster.crashed(since):  # which also resets the server's counters
            for crash in _LOGGED_CRASH.findall(log) or [log[-4000:]]:
                self._report("crashes", seed, crash)
        else:
            self.counts += self._counters() - before

    def summary(self) -> str:
        counts, findings = self.counts, self.findings
        return (
            f"{counts['statements']} statements ({counts['succeeded']} succeeded, "
            f"{counts['raised']} raised, {counts['timed out']} timed out, "
            f"{counts['disconnected']} disconnected), {counts['inspected']} run again to inspect; "
            f"{counts['compiles']} kernels compiled, {counts['failures']} failed; "
            f"{counts['rows']} rows through kernels, {counts['handed_back']} handed back; "
            f"{findings['logged faults']} logged faults, "
            f"{findings['internal errors']} internal errors, {findings['crashes']} crashes"
        )

    def _run_sqlsmith(self, seed: int) -> list[str]:
        """Returns the statements that were run and did not end their connection."""
        command = [
            "sqlsmith",
            f"--target={self.cluster.conninfo(user=_ROLE)}",
            f"--seed={seed}",
            f"--max-queries={_STATEMENTS_PER_ROUND}",
            "--exclude-catalog",
            "--dump-all-queries",
            "--verbose",
        ]
        since = self.cluster.log_position()
        seconds = min(_ROUND_SECONDS, self.deadline - time.monotonic())
        try:
            done = subprocess.run(
                command, env=environment(), capture_output=True, timeout=seconds, check=False
            )
        except subprocess.TimeoutExpired as expired:
            output, progress = expired.stdout or b"", expired.stderr or b""
        else:
            output, progress = done.stdout, done.stderr
            if done.returncode != 0:
                time.sleep(_CRASH_NOTICE_SECONDS)
            # Its queries of the catalogs are compiled too, and a crash in one is a finding.
            if not output and not self.cluster.crashed(since):
                raise HarnessError(f"sqlsmith ran nothing:\n{progress.decode(errors='replace')}")
        marks = b"".join(re.findall(rb"^[.eStC]+$", progress, re.MULTILINE)).decode()
        self.counts.update(_MARKS[mark] for mark in marks)
        self.counts["statements"] += len(marks)
        statements = output.decode(errors="replace").split(";\n")
        return [text for text, mark in zip(statements, marks, strict=False) if mark in ".et"]

    def _inspect(self, seed: int, statement: str) -> None:
        """Run a statement again: only specjit.explain() shows that lowering made a bad spec."""
        self.counts["inspected"] += 1
        # Both runs must see the same rows, or only one of them may reach an error.
        statement = _SAMPLE.sub(r"\g<0> repeatable (1)", statement)
        self.cluster.wait_until_ready()
        try:
            with self.cluster.connect(user=_ROLE, options="-c statement_timeout=1s") as session:
                fault = _internal_error(session, statement, "on")
                if fault and fault != _internal_error(session, statement, "off"):
                    self._report("internal errors", seed, f"{fault}\n{statement}")
        except psycopg.OperationalError:
            time.sleep(_CRASH_NOTICE_SECONDS)

    def _counters(self) -> Counter[str]:
        with self.cluster.connect(options="-c jit=off") as session:
            (row,) = session.rows(f"select {', '.join(_COUNTERS)} from specjit.stats")
        return Counter({name: int(value or 0) for name, value in zip(_COUNTERS, row, strict=True)})

    def _report(self, kind: str, seed: int, text: str) -> None:
        self.findings[kind] += 1
        print(f"FOUND ({kind}) with seed {seed}:\n{text}\n", flush=True)


def _internal_error(session: Session, statement: str, jit: str) -> str | None:
    session.set("jit", jit)
    try:
        with session.rolled_back():
            return session.value(
                f"select min(reason) from specjit.explain({session.quote(statement)})"
                " where reason like '%internal error%'"
            )
    except psycopg.Error as error:
        # The server's messages can hold the addresses and numbers of one run.
        return re.sub(r"\d+", "N", str(error)) if error.sqlstate == "XX000" else None


def main() -> int:
    parser = campaign.new_parser(_PROGRAM, __doc__)
    parser.add_argument("--minutes", type=float, default=1, help="how long to run; default: 1")
    options = parser.parse_args()
    if not options.minutes > 0:
        parser.error("--minutes must be more than 0")
    if not shutil.which("sqlsmith"):
        raise HarnessError("sqlsmith is not on PATH")

    with campaign.server(options) as cluster:
        cluster.run("psql", "-Xq", "--set=ON_ERROR_STOP=1", stdin=_SCHEMA.read_text())
        # After a crash the server logs only this much of the statement.
        cluster.restart({"track_activity_query_size": "64kB"})
        smith, seed = Smith(cluster, options.minutes * 60), options.seed
        while time.monotonic() < smith.deadline:
            smith.run_round(seed)
            print(f"after seed {seed}: {smith.summary()}", flush=True)
            seed += 1
        return 1 if smith.findings or smith.counts["failures"] else 0


if __name__ == "__main__":
    cli.run_main(_PROGRAM, main)
