"""Random tables, their rows, and changes to those rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import Literal

from fuzzing.values import AWKWARD_TYPES, FAMILIES, INT4, ZERO_BYTE, Type, quote

Row = dict[str, str | None]

_COMMON = ("int", "int", "numeric", "numeric", "numeric", "text", "text", "float", "date")
_KEY_FAMILIES = ("int", "int", "int", "text", "text", "date", "timestamp", "uuid", "oid", "numeric")
# A join on these would return most pairs of rows.
_NARROW = ("char(1)", "numeric(1,0)", "numeric(4,4)", "numeric(38,38)", "numeric(3,5)")
_LONG = ("text", "bytea")
_COPY_ESCAPES = str.maketrans({"\\": "\\\\", "\t": "\\t", "\n": "\\n", "\r": "\\r"})


@dataclass(frozen=True)
class Column:
    name: str
    type: Type
    spread: int
    wildness: float = 0
    nulls: float = 0
    #: Whether it is dropped, or added, once the first rows are in.
    history: Literal["kept", "dropped", "added"] = "kept"
    default: str | None = None
    #: Whether each row has the next ordinary value, in place of a random one.
    ascending: bool = False
    #: Whether tables are joined on it. Many rows with one value would then multiply.
    key: bool = False

    def draw(self, rng: Random) -> str | None:
        if rng.random() < self.nulls:
            return None
        return self.type.draw(rng, self.spread, self.wildness)


@dataclass(frozen=True)
class Index:
    columns: tuple[Column, ...]
    definition: str
    unique: bool = False
    #: For each column, whether it is descending, and whether its NULLs come first.
    options: tuple[tuple[bool, bool], ...] = ()
    primary: bool = False

    def order(self, *, backward: bool) -> str:
        """The ORDER BY that a scan in that direction serves."""
        return _order(self.columns, self.options, backward=backward)


def _order(
    columns: Sequence[Column], options: Sequence[tuple[bool, bool]], *, backward: bool
) -> str:
    return ", ".join(
        f"{column.name} {'desc' if descending != backward else 'asc'}"
        f" nulls {'first' if nulls_first != backward else 'last'}"
        for column, (descending, nulls_first) in zip(columns, options, strict=True)
    )


@dataclass(frozen=True)
class Table:
    """Every table starts with a serial number, `id`, and a key for joins, `k`, somewhere in it."""

    name: str
    columns: tuple[Column, ...]
    rows: tuple[Row, ...] = ()
    indexes: tuple[Index, ...] = ()
    #: Low fill factors put many page boundaries among few rows.
    fillfactor: int = 100
    partitioned: bool = False
    #: Whether its second partition, if it has any, has the columns in the opposite order.
    mirrored: bool = False

    @property
    def visible(self) -> list[Column]:
        return [column for column in self.columns if column.history != "dropped"]

    def script(self) -> str:
        first = [column for column in self.columns if column.history != "added"]
        lines = self._creation(first)
        lines.append(_copy(self.name, first, self.rows))
        for column in self.columns:
            if column.history == "dropped":
                lines.append(f"alter table {self.name} drop {column.name};")
            elif column.history == "added":
                default = "" if column.default is None else f" default {quote(column.default)}"
                lines.append(
                    f"alter table {self.name} add {column.name} {column.type.name}{default};"
                )
        for index in self.indexes:
            lines.append(
                f"alter table {self.name} add primary key {index.definition};"
                if index.primary
                else f"create {'unique ' * index.unique}index on {self.name} {index.definition};"
            )
        return "\n".join([*lines, f"vacuum analyze {self.name};"])

    def _creation(self, columns: list[Column]) -> list[str]:
        def create(name: str, columns: list[Column]) -> str:
            return f"create table {name} ({', '.join(f'{c.name} {c.type.name}' for c in columns)})"

        options = f" with (fillfactor = {self.fillfactor})" * (self.fillfactor < 100)
        if not self.partitioned:
            return [f"{create(self.name, columns)}{options};"]
        lines = [f"{create(self.name, columns)} partition by hash (id);"]
        for i, layout in enumerate((columns, columns[::-1] if self.mirrored else columns)):
            lines += [
                f"{create(f'{self.name}_{i}', layout)}{options};",
                f"alter table {self.name} attach partition {self.name}_{i}"
                f" for values with (modulus 2, remainder {i});",
            ]
        return lines


@dataclass(frozen=True)
class Change:
    """A statement, and then rows to add."""

    table: str
    statement: str = ""
    rows: tuple[Row, ...] = ()

    def script(self, table: Table) -> str:
        load = _copy(self.table, table.visible, self.rows) if self.rows else ""
        return f"{self.statement}\n{load}".strip()


def _copy(table: str, columns: list[Column], rows: tuple[Row, ...]) -> str:
    lines = (
        "\t".join(
            "\\N" if (value := row[column.name]) is None else value.translate(_COPY_ESCAPES)
            for column in columns
        )
        for row in rows
    )
    return "\n".join([f"copy {table} from stdin;", *lines, "\\."])


def _rows(rng: Random, columns: tuple[Column, ...], count: int) -> tuple[Row, ...]:
    def values(column: Column) -> list[str | None]:
        if column.ascending:
            # A key has the values that another table's would be drawn from, and may be null.
            start, nulls = (-(count // 4), column.nulls) if column.key else (0, 0)
            numbers = range(start, start + count)
            return [None if rng.random() < nulls else column.type.ordinary(n) for n in numbers]
        if column.key or count <= 300:
            return [column.draw(rng) for _ in range(count)]
        return rng.choices([column.draw(rng) for _ in range(300)], k=count)

    names = [column.name for column in columns]
    by_row = zip(*map(values, columns), strict=True)
    return tuple(dict(zip(names, row, strict=True)) for row in by_row)


def random_index(rng: Random, table: Table) -> Index:
    # An entry for several long strings would not fit in a page.
    candidates = [
        c
        for c in table.visible
        if c.name == "k" or not (c.type.toasted or (c.wildness and c.type.family in _LONG))
    ]
    columns = rng.sample(candidates, min(len(candidates), rng.choice((1, 1, 2, 2, 3))))
    if rng.random() < 0.5:
        key = next(column for column in candidates if column.name == "k")
        columns = [key, *(column for column in columns[1:] if column is not key)]
    orders = (*[(False, False)] * 3, (True, True), (False, True), (True, False))
    options = tuple(rng.choice(orders) for _ in columns)
    definition = f"({_order(columns, options, backward=False)})"
    definition += " include (id)" * (rng.random() < 0.2)
    sparse = " with (fillfactor = 10)" * (table.fillfactor < 100)
    return Index(tuple(columns), definition + sparse, options=options)


def random_tables(rng: Random, count: int, size: int, needed: str | None) -> tuple[Table, ...]:
    """Tables of up to `size` rows that share a few families of types, so that they can be mixed.

    Each has a column of the family that is `needed`.
    """
    families = [*rng.sample(_COMMON, 2), *rng.sample(list(FAMILIES), 2)]
    keys = [type_ for type_ in FAMILIES[rng.choice(_KEY_FAMILIES)] if type_.name not in _NARROW]
    wildness = rng.choice((0, 0.01, 0.03, *[0.2 if size < 200 else 0.02] * 2))
    nulls = rng.choice((0, 0.02, 0.2))

    def column(name: str) -> Column:
        family = rng.choice(families)
        awkward = [
            t for t in AWKWARD_TYPES if t.family == family and (size <= 400 or not t.toasted)
        ]
        made = Column(
            name,
            rng.choice(awkward if awkward and rng.random() < 0.35 else FAMILIES[family]),
            spread=rng.choice((3, 12, 12, 40, 40, 400)),
            wildness=rng.choice((0, wildness, wildness)),
            nulls=rng.choice((0, nulls, nulls, nulls * 4)),
            ascending=rng.random() < 0.08,
        )
        if rng.random() < 0.1:
            return replace(made, history="dropped")
        if rng.random() < 0.1:
            return replace(made, history="added", default=made.draw(rng))
        return made

    def table(name: str, rows: int) -> Table:
        width = rng.choice((9, 17, 70)) if size < 200 and rng.random() < 0.1 else rng.randint(2, 7)
        columns = [column(f"c{i}") for i in range(width)]
        columns.append(Column("id", INT4, size, ascending=True))
        columns.append(Column("k", rng.choice(keys), size, wildness, nulls, key=True))
        if needed:
            columns.append(Column("n", rng.choice(FAMILIES[needed]), 40, wildness, nulls))
        rng.shuffle(columns)
        columns.sort(key=lambda column: column.history == "added")
        made = Table(
            name,
            tuple(columns),
            _rows(rng, tuple(columns), rows),
            fillfactor=rng.choice((100, 100, 30, 10)),
            partitioned=rng.random() < 0.08,
            mirrored=rng.random() < 0.4,
        )
        return replace(made, indexes=(random_index(rng, made),) if rng.random() < 0.3 else ())

    # One table with hardly any rows leaves most joins empty, so that is no likelier among many.
    others = rng.choices((size, size // 4 + 4, size % 4), (5, 1, 1 / count), k=count - 1)
    sizes = [size, *others]
    return tuple(table(name, rows) for name, rows in zip("tuvwxz"[:count], sizes, strict=True))


def with_index(rng: Random, table: Table) -> Table:
    return table if table.indexes else replace(table, indexes=(random_index(rng, table),))


def with_key(rng: Random, table: Table, column: Column, *, unique: bool) -> Table:
    """With `unique`, an index tells the planner so, where the table can have one."""
    place = rng.randint(0, sum(other.history != "added" for other in table.columns))
    values = _rows(rng, (column,), len(table.rows))
    index = Index((column,), f"({column.name})", unique=True)
    return replace(
        table,
        columns=(*table.columns[:place], column, *table.columns[place:]),
        rows=tuple(row | value for row, value in zip(table.rows, values, strict=True)),
        indexes=table.indexes + (index,) * (unique and not table.partitioned),
    )


def zero_bytes(rng: Random, table: Table) -> list[Change]:
    """They put a zero byte in some of the table's strings, which COPY cannot do.

    What comes before it decides the rest. A locale sees no further, so the server would otherwise
    sort unequal strings as ties, and its own answers would depend on their order.
    """
    place = rng.randint(0, 2)
    updates = (
        f"update {table.name} set {c.name} = ({c.name} || '~' || {ZERO_BYTE} || {c.name})"
        f"::{c.type.name} where id % 3 = {place};"
        for c in table.visible
        if c.type.family == "text" and not c.key
    )
    return [Change(table.name, update) for update in updates]


def random_change(rng: Random, table: Table) -> Change:
    name, size = table.name, len(table.rows)
    some = f"where id % {rng.randint(3, 9)} = {rng.randint(0, 2)}"
    match rng.choice(("insert", "update", "update", "delete", "vacuum", "replace")):
        case "update":
            column = rng.choice([c for c in table.visible if c.name != "id"])
            value = None if column.key else column.draw(rng)
            text = "null" if value is None else quote(value)
            return Change(name, f"update {name} set {column.name} = {text} {some};")
        case "delete":
            return Change(name, f"delete from {name} {some};")
        case "vacuum":
            return Change(name, f"vacuum {name};")
        case "replace" if size <= 300:
            return Change(name, f"delete from {name};", _rows(rng, table.columns, size))
        case _ if any(index.unique for index in table.indexes):
            return Change(name, f"update {name} set id = id {some};")
        case _:
            # Many more rows in a small table would multiply the size of its joins.
            count = rng.randint(1, min(size // 4 + 1, 20))
            return Change(name, rows=_rows(rng, table.columns, count))
