"""The settings that a shape starts with, and those that change while its query runs."""

from dataclasses import dataclass

PARALLEL = (
    "max_parallel_workers_per_gather = 2",
    "min_parallel_table_scan_size = 0",
    "min_parallel_index_scan_size = 0",
    "parallel_setup_cost = 0",
    "parallel_tuple_cost = 0",
)
CHANGING_ZONES = ("America/New_York", "Europe/Dublin", "Australia/Lord_Howe", "America/Sao_Paulo")
LEAST_MEMORY = "work_mem = '64kB'"
#: In bytes or in slots, these overflow 32 bits. The last is the greatest that the server takes.
HUGE_MEMORY = tuple(f"work_mem = '{size}'" for size in ("4GB", "64GB", "1TB", "2147483647kB"))
#: Each with its probability.
OCCASIONAL = {
    "timezone = 'America/New_York'": 0.1,
    "timezone = 'Etc/GMT-5'": 0.15,
    "datestyle = 'German'": 0.04,
    "extra_float_digits = 0": 0.04,
    "bytea_output = 'escape'": 0.04,
    "specjit.enable_batching = off": 0.08,
    "specjit.enable_grouping = off": 0.02,
    "specjit.enable_numeric = off": 0.02,
    "jit_tuple_deforming = off": 0.03,
}


@dataclass(frozen=True)
class Changing:
    name: str
    values: tuple[str, ...]
    #: The family of types whose values show the setting.
    family: str | None = None
    #: Expressions that read it, as rules of expressions.py, each with the family of its result.
    readers: tuple[tuple[str, str], ...] = ()


_TIME_ZONE = Changing(
    "timezone",
    ("UTC", "Etc/GMT-13", "Etc/GMT+11", "America/New_York", "Asia/Kolkata"),
    "timestamptz",
    (
        ("{timestamptz}::date", "date"),
        ("{timestamptz}::timestamp", "timestamp"),
        ("{timestamptz}::date::timestamptz", "timestamptz"),
        ("date_trunc('«day¦month¦hour»', {timestamptz})", "timestamptz"),
        ("extract(«hour¦day¦dow» from {timestamptz})", "numeric"),
        ("date_part('«hour¦day»', {timestamptz})", "float"),
        ("{timestamptz}::text", "text"),
    ),
)


def _shown_as_text(name: str, values: tuple[str, ...], family: str) -> Changing:
    return Changing(name, values, family, ((f"{{{family}}}::«text¦varchar»", "text"),))


#: Those that an expression can read. The time zone has the most readers.
READABLE = (
    *[_TIME_ZONE] * 5,
    _shown_as_text("datestyle", ("ISO", "German", "SQL, DMY", "Postgres"), "date"),
    _shown_as_text("datestyle", ("ISO", "German", "SQL, DMY", "Postgres"), "timestamp"),
    _shown_as_text("intervalstyle", ("postgres", "iso_8601", "sql_standard"), "interval"),
    _shown_as_text("extra_float_digits", ("1", "0", "-14"), "float"),
    _shown_as_text("bytea_output", ("hex", "escape"), "bytea"),
)
_SWITCHES = (
    *("numeric", "batching", "btree", "grouping", "distinct"),
    *("copy", "joins", "sorts", "windows"),
)
#: Those that should change no answer. Both roles are built in, and pg_monitor may read no table.
UNSEEN = (
    *[Changing("work_mem", ("64kB", "4MB", "64GB"))] * 3,
    *[Changing("role", ("pg_read_all_data", "pg_monitor", "none"))] * 3,
    *(Changing(f"specjit.enable_{switch}", ("off", "on")) for switch in _SWITCHES),
    Changing("specjit.mode", ("adaptive", "eager")),
    Changing("specjit.debug_arrival_row", ("0", "3")),
    Changing("jit_tuple_deforming", ("off", "on")),
    Changing("jit_expressions", ("off", "on")),
)
