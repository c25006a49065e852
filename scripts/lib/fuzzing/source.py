"""What a query reads from: a FROM clause, and the columns that it puts in scope."""

from dataclasses import dataclass, field

from fuzzing.expressions import Reference
from fuzzing.schema import Table
from fuzzing.tree import Sql, sql


@dataclass(frozen=True)
class Source:
    clause: Sql
    #: By their first names, such as "t.id". A subquery may have given them others since.
    columns: dict[str, Reference]
    #: Those that belong in the WHERE clause.
    conditions: list[Sql] = field(default_factory=list)
    #: Keys of an ORDER BY that its rows can come in without another sort.
    order: tuple[str, ...] = ()

    @property
    def scope(self) -> list[Reference]:
        return list(self.columns.values())

    @property
    def ids(self) -> list[str]:
        """The serial number of each table, which together tell one row from another."""
        return [reference.text for name, reference in self.columns.items() if name.endswith(".id")]

    @property
    def id(self) -> str:
        return self.ids[0]


def table_source(table: Table) -> Source:
    references = (Reference(f"{table.name}.{column.name}", column) for column in table.visible)
    clause = sql(table.name, family=f"table {table.name}")
    return Source(clause, {reference.text: reference for reference in references})
