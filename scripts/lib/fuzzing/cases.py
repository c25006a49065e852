"""What is compared: a shape, which is tables and a query, and the trials that run it."""

from dataclasses import dataclass

from fuzzing.delivery import PLAIN, Delivery
from fuzzing.schema import Change, Table
from fuzzing.tree import Sql


@dataclass(frozen=True)
class Shape:
    tables: tuple[Table, ...]
    settings: tuple[str, ...]
    #: It has slots for literals.
    query: Sql


@dataclass(frozen=True)
class Trial:
    """One set of values for a shape: changes to the data, and then the query with its literals."""

    changes: tuple[Change, ...]
    query: Sql
    delivery: Delivery = PLAIN
    #: A statement that decides when kernels arrive. Without one they are there from the first row.
    arrival: str | None = None
    #: One in this many of the rows that reach a pipeline's end goes back to the server, unless 0.
    hand_back_interval: int = 0
