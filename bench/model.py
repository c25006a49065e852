"""What is measured, and what a measurement yields."""

from dataclasses import dataclass, field
from typing import Literal, Self

from harness import Settings


@dataclass(frozen=True)
class Size:
    rows: int  # of each generated table
    scale: float  # TPC-H's scale factor


@dataclass(frozen=True)
class Dataset:
    """Tables in a schema of their own, and the client program that loads them.

    The schema's name includes the size, so that one data directory can keep several.
    """

    schema: str
    script: str = ""  # the program's standard input
    command: tuple[str, ...] = ("psql", "-Xq", "--set=ON_ERROR_STOP=1", "--file=-")
    #: If given, it goes in a database that has this ICU locale as its default collation.
    icu_locale: str | None = None
    #: False to leave the tables as the script does, rather than vacuum and analyse them.
    frozen: bool = True

    @property
    def database(self) -> str:
        return self.icu_locale or "postgres"


@dataclass(frozen=True)
class Query:
    name: str
    sql: str
    datasets: tuple[Dataset, ...] = ()
    ordered: bool = False
    #: For SQL that discards its output: a COPY TO STDOUT of the same bytes, to check the answer.
    copy_out: str | None = None
    #: Whether to run it once in eager mode beforehand, so that every kernel is in the cache.
    precompiled: bool = False
    #: Whether each run is in a transaction that is then rolled back, untimed.
    rolled_back: bool = False
    #: The least speed-up that it aims for, if it has an aim of its own.
    least_speedup: float | None = None


@dataclass(frozen=True)
class Preparation:
    """A statement of --sql, such as a SET, that is applied and not timed."""

    name: str
    sql: str
    resets: bool  # whether it may undo the runner's own settings


@dataclass(frozen=True)
class OwnQuery:
    """A query of --sql."""

    name: str
    sql: str
    datasets: tuple[Dataset, ...]
    ordered: bool
    values: tuple[str | None, ...]
    before: tuple[Preparation, ...]  # all that precede it in the file
    obstacle: str | None  # why it cannot be sent


@dataclass(frozen=True)
class Repeated:
    """A short statement whose kernels are ready, timed over many executions."""

    name: str
    sql: str
    datasets: tuple[Dataset, ...]
    prepared: bool


@dataclass(frozen=True)
class PgbenchRun:
    name: str
    arguments: tuple[str, ...]
    datasets: tuple[Dataset, ...]


@dataclass(frozen=True)
class FirstRun:
    """A query on a new connection with an empty cache, which must not be slower for JIT."""

    name: str
    sql: str
    datasets: tuple[Dataset, ...]
    setup: str = ""  # run untimed on each connection, with jit off
    executions: int = 1
    must_gain: bool = False


@dataclass(frozen=True)
class Delay:
    """The time that a query on a new connection spends getting its kernels."""

    name: str
    sql: str
    datasets: tuple[Dataset, ...]
    allowance: float  # in seconds
    cached: bool
    setup: str = ""


@dataclass(frozen=True)
class Wait:
    """The time that a query in eager mode waits for all its kernels, from an empty cache."""

    name: str
    sql: str
    datasets: tuple[Dataset, ...]


@dataclass(frozen=True)
class Batch:
    """Statements run once each from an empty cache, which must not take more CPU time for JIT."""

    name: str
    statements: tuple[str, ...]
    datasets: tuple[Dataset, ...]


@dataclass(frozen=True)
class Workload:
    name: str
    cases: list[Query | OwnQuery | Repeated | PgbenchRun | FirstRun | Delay | Wait | Batch]
    settings: Settings = field(default_factory=dict)
    preload: bool = False  # whether specjit goes in shared_preload_libraries
    specjit_only: bool = False  # unless --providers names others


@dataclass(frozen=True)
class Timing:
    """One case under one provider. Times are in seconds; a speed-up is time off over time on."""

    off: list[float]
    on: list[float]
    off_time: float
    on_time: float
    same_answers: bool
    first_speedup: float | None = None
    #: The 95% confidence interval of the speed-up, where there are enough runs for one.
    interval: tuple[float, float] | None = None
    #: For a case with a target, the most by which on_time may exceed off_time.
    #: A Delay or a Wait has no runs with jit off, and an off_time of 0.
    allowance: float | None = None
    #: For a Wait, the time of `llc --version` just after it, by which to compare machines.
    yardstick: float | None = None
    #: The planner's estimate, which is what jit_above_cost is compared with.
    cost: float | None = None
    #: Why the answers are not the same, if that is no fault of the provider's.
    problem: Literal["failed", "unrepeatable"] | None = None
    message: str | None = None

    @classmethod
    def failed(cls, message: str) -> Self:
        return cls([], [], 0, 0, False, problem="failed", message=message)

    @classmethod
    def wrong(cls, message: str) -> Self:
        return cls([], [], 0, 0, False, message=message)

    @property
    def answers(self) -> str:
        return self.problem or ("same" if self.same_answers else "wrong")

    @property
    def speedup(self) -> float:
        return self.off_time / self.on_time


#: Timings by provider, then by case.
WorkloadResults = dict[str, dict[str, Timing]]
