"""Rows and casts at the limit of 1 GB succeed or fail as with jit = off. A test takes 3 GB."""

import pytest

from copy_support import ALONE, STOCK

LONGEST_ROW = 2**30 - 2
PIECE = 2**26


def repeated(text, count):
    """Empty if n is 0. It is made in two steps, as repeat() of one character would take seconds."""
    blocks, rest = divmod(count, 4096)
    return f"repeat(repeat('{text}', 4096), n * {blocks}) || repeat('{text}', n * {rest})"


def row(length, *last):
    """After a short row, one with that many bytes of text in 16 columns, and then other columns."""
    columns = ", ".join(["piece"] * 15 + ["rest", *last])
    texts = f"select {repeated('x', PIECE)}, {repeated('y', length - 15 * PIECE)} offset 0"
    return f"(select {columns} from generate_series(0, 1) n, lateral ({texts}) v (piece, rest))"


# In text each column adds a byte. In binary it adds four, and the row has two more.
ROWS = {
    "the longest": (row(LONGEST_ROW - 16 - 4, "123"), "text", None),
    "an escape": (row(LONGEST_ROW - 16 - 104, r"repeat('a', 99) || '\bcdef'"), "text", (4, 6)),
    "a quoted array": (row(LONGEST_ROW - 16 - 8, "array[1, 22, 333]"), "csv", (7, 10)),
    "binary": (row(LONGEST_ROW - 66 - 11, "1::int8"), "binary", (7, 8)),
}


@pytest.mark.parametrize(("source", "form", "lack"), ROWS.values(), ids=ROWS)
def test_a_row(copier, source, form, lack):
    expected, _ = copier.copy(source, f"(format {form})", to_file="'/dev/null'", setup=STOCK)
    actual, rows = copier.copy(source, f"(format {form})", to_file="'/dev/null'", setup=ALONE)
    assert actual == expected
    assert rows == (1 if lack else 2)
    if lack:
        free, wanted = lack
        assert actual.error[0] == "54000"
        assert f"containing {LONGEST_ROW - free} bytes by {wanted} more" in actual.error[2]


def test_a_field_or_a_cast_whose_text_cannot_be_allocated(copier):
    source = f"(select textsend({repeated('x', 2**29)}) b from generate_series(0, 1) n)"
    expected, _ = copier.copy(source, setup=STOCK)
    assert copier.copy(source, setup=ALONE) == (expected, 1)
    assert expected.error[1] == f"invalid memory alloc request size {2**30 + 3}"

    sql = f"select length(b::text) from {source} t"
    assert "cast_to_text" in "".join(copier.ir(sql, "spec"))
    assert copier.outcome(sql, jit=True).error == expected.error[:2]
