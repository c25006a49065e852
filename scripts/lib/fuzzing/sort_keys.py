"""Gives tables what sorts and windows need: columns with many ties, collations and primary keys."""

from dataclasses import replace
from random import Random

from fuzzing.schema import Column, Index, Table, with_key
from fuzzing.values import AWKWARD_TYPES, COLLATIONS, FAMILIES, WORDS, Type, string

_FAMILIES = (*FAMILIES, *["int"] * 4, *["text"] * 5, "numeric", "numeric", "float")
_LETTERS = ("a", "A", "b", "B", "z", "0", "9", " ", "-", "_", "ch", "aa", "c", "\x01", "é", "ß")


def _spelt(k: int, letters: int) -> str:
    """Collations disagree about these, and some find them equal."""
    rest, word = abs(k) * 7, ""
    while rest:
        rest, place = divmod(rest, letters)
        word += _LETTERS[place]
    return word


_TYPES = (
    *AWKWARD_TYPES,
    *[replace(string("text"), ordinary=lambda k: _spelt(k, 13))] * 4,
    *[replace(string("text"), ordinary=lambda k: _spelt(k, len(_LETTERS)))] * 3,
    *[replace(string("varchar"), ordinary=lambda k: f"http://a.example/{_spelt(k, 13)}")] * 3,
    replace(string("text"), ordinary=lambda k: f"{_spelt(k % 5, 13)} of the {WORDS[k % 13]}{k}"),
    replace(FAMILIES["int"][-1], ordinary=lambda k: str(k * 0x9E3779B97F4A7C15 % 2**64 - 2**63)),
    replace(FAMILIES["int"][-1], ordinary=lambda k: str(k * 2**33)),
    replace(FAMILIES["float"][-1], ordinary=lambda k: ("0", "-0", "NaN", f"{k}", f"{k}e-9")[k % 5]),
    replace(FAMILIES["uuid"][0], ordinary=lambda k: f"{k % 3:016x}{k % 2**64:016x}"),
)


def for_sorting(rng: Random, tables: tuple[Table, ...]) -> tuple[Table, ...]:
    """The tables share one collation besides the default, since two could not be compared."""
    collation = rng.choice((None, *COLLATIONS, *COLLATIONS))

    def collated(column: Column) -> Column:
        type_ = column.type
        name, stated, _ = type_.name.partition(" collate ")
        if not collation or type_.family != "text" or not (stated or rng.random() < 0.7):
            return column
        name, canonical = f"{name} collate {collation}", type_.canonical and collation != "folded"
        return replace(column, type=replace(type_, name=name, canonical=canonical))

    def prepared(table: Table) -> Table:
        for place in range(rng.randint(1, 4)):
            table = with_key(rng, table, _column(rng, f"s{place}", len(table.rows)), unique=False)
        columns = {column.name: collated(column) for column in table.columns}
        indexes = tuple(
            replace(index, columns=tuple(columns[column.name] for column in index.columns))
            for index in table.indexes
        )
        if rng.random() < 0.45:
            options = ((False, False),)
            indexes += (Index((columns["id"],), "(id)", True, options, primary=True),)
        return replace(table, columns=tuple(columns.values()), indexes=indexes)

    return tuple(map(prepared, tables))


def _type(rng: Random, size: int) -> Type:
    family = rng.choice(_FAMILIES)
    rare = [t for t in _TYPES if t.family == family and (size <= 400 or not t.toasted)]
    odds = 0.7 if family == "text" else 0.3
    return rng.choice(rare if rare and rng.random() < odds else FAMILIES[family])


def _column(rng: Random, name: str, size: int) -> Column:
    """An extreme value may be so rare that a sample of the first rows has none."""
    return Column(
        name,
        _type(rng, size),
        spread=rng.choice((1, 2, 3, 3, 7, 12, 40, 400, size // 3 + 1, size + 1)),
        wildness=rng.choice((0, 0, min(2 / (size + 1), 0.1), 0.02)),
        nulls=rng.choice((0, 0, 0, 1 / (size + 2), 0.05, 0.5)),
        ascending=rng.random() < 0.05,
        key=True,
    )
