"""Writes trials as a psql script, with a heading before each part of what psql will print."""

import re
from collections.abc import Collection, Iterator, Sequence

from fuzzing import plans
from fuzzing.arrival import EAGER
from fuzzing.cases import Shape, Trial
from fuzzing.values import COLLATIONS, CREATE_ENUM, quote

_PROLOGUE = r"""\set VERBOSITY verbose
\pset null '<null>'
set jit = off; set jit_above_cost = 0; set specjit.mode = eager;
set client_min_messages = warning;
drop schema if exists specjit_fuzz cascade; create schema specjit_fuzz;
set search_path = specjit_fuzz; reset client_min_messages;"""
# A script has only those that it calls.
_FUNCTIONS = {
    "noisy(": """create function noisy(x anyelement) returns anyelement language plpgsql
as $$ begin raise notice '%', left(x::text, 40); return x; end $$;""",
    "turn(": """create function turn(x anyelement, setting text, a text, b text) returns anyelement
language plpgsql as $$ begin
  if current_setting('fuzz.turned', true) = a then a := b; end if;
  perform set_config('fuzz.turned', a, true), set_config(setting, a, true);
  return x;
end $$;""",
    "row_counts(": """create function row_counts(query text) returns jsonb language plpgsql as $$
declare plan jsonb; begin
  execute 'explain (analyze, timing off, format json) ' || query into plan;
  return jsonb_path_query_array(plan, 'strict $.**."Actual Rows"');
end $$;""",
}
_SECTION = re.compile(rb"\n?^==== (\w+) (\d+)\n", re.MULTILINE)
_LOCATION = re.compile(rb"^LOCATION:  .*\n?", re.MULTILINE)
_INSPECTED_TRIALS = (0, 7, 30)

#: The name in a heading, the number of its trial, and what was printed under it.
Section = tuple[str, int, bytes]


def comparisons(shape: Shape, trials: Sequence[Trial], *, inspect: bool = True) -> str:
    """Runs each trial with jit on and off. With `inspect`, it also asks what specjit did."""
    lines = [*_setup(shape), *(_failures(0) if inspect else ())]
    for number, trial in enumerate(trials):
        lines += _preparation(shape, trials, number)
        # Kernels go first, to meet tuples and index entries that have no hints yet.
        for jit in ("on", "off"):
            lines += [
                _heading(jit, number),
                f"set jit = {jit};",
                trial.delivery.script(trial.query),
            ]
        if inspect and number in _INSPECTED_TRIALS:
            lines += _inspection(trial, number)
        if inspect:
            lines += _failures(number)
    return "\n".join(lines) + "\n"


def explanations(shape: Shape, trials: Sequence[Trial], chosen: Collection[int]) -> str:
    """Prints the plans of the chosen trials, as they run with jit on and off."""
    lines = _setup(shape)
    for number, trial in enumerate(trials[: max(chosen) + 1]):
        lines += _preparation(shape, trials, number)
        for jit in ("on", "off") if number in chosen else ():
            lines += [_heading(jit, number), f"set jit = {jit};", plans.script(trial)]
    return "\n".join(lines) + "\n"


def sections(output: bytes) -> list[Section]:
    """What comes before the first heading is the section "setup"."""
    setup, *rest = _SECTION.split(output)
    return [("setup", 0, setup)] + [
        (name.decode(), int(number), _LOCATION.sub(b"", text))
        for name, number, text in zip(rest[::3], rest[1::3], rest[2::3], strict=True)
    ]


def _heading(section: str, trial: int) -> str:
    return rf"\echo '\n==== {section} {trial}'"


def _setup(shape: Shape) -> list[str]:
    families = {column.type.family for table in shape.tables for column in table.columns}
    types = [column.type.name for table in shape.tables for column in table.columns]
    named = " ".join([*types, str(shape.query)])
    return [
        _PROLOGUE,
        *(creation for name, creation in COLLATIONS.items() if f"collate {name}" in named),
        *[CREATE_ENUM] * ("enum" in families),
        *(table.script() for table in shape.tables),
        *(f"set {setting};" for setting in shape.settings),
    ]


def _calls(trials: Sequence[Trial]) -> set[str]:
    """All the trials of a shape have the same query, but for its literals."""
    texts = [*(str(trial.query) for trial in trials[:1]), *(t.delivery.statement for t in trials)]
    return {call for call in _FUNCTIONS if any(call in text for text in texts)}


def _preparation(shape: Shape, trials: Sequence[Trial], number: int) -> list[str]:
    trial, tables = trials[number], {table.name: table for table in shape.tables}
    lines = [change.script(tables[change.table]) for change in trial.changes]
    lines += [_FUNCTIONS[call] for call in sorted(_calls([trial]) - _calls(trials[:number]))]
    if number and trials[number - 1].arrival:
        lines.append(f"{EAGER};")
    if trial.arrival:
        lines.append(f"{trial.arrival};")
    if trial.hand_back_interval != (trials[number - 1].hand_back_interval if number else 0):
        lines.append(f"set specjit.debug_hand_back_interval = {trial.hand_back_interval};")
    return [_heading("change", number), "set jit = off;", *lines] if lines else []


def _failures(number: int) -> list[str]:
    return [_heading("failures", number), "set jit = off; select failures from specjit.stats;"]


def _inspection(trial: Trial, number: int) -> Iterator[str]:
    yield from (_heading("plan", number), plans.script(trial), "set jit = on;")
    sites = (
        "select concat_ws(chr(10),"
        " case when reason like '%internal error%' then 'fault: ' || reason"
        " when rows > 0 and kernel <> 'library' and reason is null"
        " then 'site: ' || site || ', ' || rows end,"
        " case when rows > 0 and kernel = 'library' then 'library: ' || site end,"
        " case when rows > 0 and kernel <> 'library' then 'part: ' || part end)"
        f" from specjit.explain({quote(str(trial.query))});"
    )
    if trial.arrival:
        yield from (_heading("late", number), sites, f"{EAGER};")
    yield from (_heading("sites", number), sites)
    if trial.delivery.is_copy:
        # specjit.explain() takes no COPY, whose kernel shows as rows beyond those of its query.
        counter = "set jit = off; select rows as {} from specjit.stats \\gset\nset jit = on;".format
        yield f"{counter('a')}\n{trial.query} \\g /dev/null\n{counter('b')}"
        yield f"copy ({trial.query}) to stdout \\g /dev/null\n{counter('c')}"
        yield "select 'site: copy, 0' where :c - :b > :b - :a;"
