"""How a query's rows reach the client: all at once, by COPY, or through a cursor.

A cursor stops its plan between two rows, where settings can change, and shows which rows came
before an error. Every change is local to a transaction, so that the next run starts afresh.
"""

from dataclasses import dataclass
from random import Random

from fuzzing.settings import READABLE, UNSEEN, Changing
from fuzzing.tree import Sql

_COPY_OPTIONS = (
    *("format text", "format csv", "format binary", "format csv, force_quote *, header"),
    *("delimiter '1', null 'x', format csv", "delimiter '-', null ''"),
    "format csv, quote 'a', escape '\\'",
)
#: It has the server run a held cursor to its end, and keep the rows.
COMMIT = "commit; begin"


@dataclass(frozen=True)
class Delivery:
    #: The statement that takes the query in place of its "@".
    statement: str
    #: What follows the declaration of a cursor. Any of these can be left out.
    steps: tuple[str, ...] = ()

    @property
    def is_cursor(self) -> bool:
        return self.statement.startswith("declare")

    @property
    def is_copy(self) -> bool:
        return self.statement.startswith("copy")

    def around(self, query: Sql) -> str:
        return self.statement.replace("@", str(query))

    def script(self, query: Sql) -> str:
        if not self.is_cursor:
            return f"{self.around(query)};"
        return ";\n".join(["begin", self.around(query), *self.steps, "rollback; close all;"])


PLAIN = Delivery("@")
#: In place of the rows, how many EXPLAIN ANALYZE counts at each node.
ROW_COUNTS = Delivery("select row_counts($query$@$query$)")


def random_copy(rng: Random, *, of_table: bool) -> Delivery:
    options = rng.choice(_COPY_OPTIONS)
    return Delivery(
        f"copy t to stdout ({options}); " * of_table + f"copy (@) to stdout ({options})"
    )


def forward_cursor(rng: Random) -> Delivery:
    """One that fetches each row once, for rows whose order is open."""
    steps = [f"fetch {rng.choice((1, 2, 7, 100))} from c" for _ in range(rng.randint(1, 4))]
    return Delivery("declare c no scroll cursor for @", (*steps, "fetch all from c"))


def random_cursor(rng: Random, read: Changing | None) -> Delivery:
    """`read` is a setting that the query is known to read."""
    scroll, hold = rng.random() < 0.5, rng.random() < 0.25
    steps: list[str] = []
    for _ in range(rng.randint(1, 6)):
        steps += _moves(rng, scroll=scroll)
        if rng.random() < 0.6:
            setting = read if read and rng.random() < 0.7 else rng.choice(READABLE + UNSEEN)
            steps.append(f"set local {setting.name} = '{rng.choice(setting.values)}'")
    if rng.random() < 0.15:  # so that a change can come before the first row
        steps.reverse()
    if hold:
        steps.insert(rng.randint(0, len(steps)), COMMIT)
    if rng.random() < 0.8:
        steps.append("fetch all from c")
    kind = f"{'scroll' if scroll else 'no scroll'} cursor{' with hold' * hold}"
    return Delivery(f"declare c {kind} for @", tuple(steps))


def _moves(rng: Random, *, scroll: bool) -> list[str]:
    count = rng.choice((1, 1, 2, 3, 7, 20, 100))
    if scroll and rng.random() < 0.5:
        back = (f"backward {count}", "backward all", f"absolute {count}", "last", "relative 0")
        return [rng.choice((*(f"fetch {way} from c" for way in back), "move absolute 0 in c"))]
    if rng.random() < 0.15:
        return ["fetch 1 from c"] * min(count, 20)
    return [f"{rng.choice(('fetch', 'fetch', 'fetch', 'move'))} {count} from c"]
