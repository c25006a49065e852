"""A row for the client at the limit of 1 GB fails as with jit = off. It takes 3 GB."""

from client_support import Wire

LONGEST_ROW = 2**30 - 2
PIECE = 2**26


def repeated(count):
    """Empty but in the last row. repeat() of one character would take seconds."""
    blocks, rest = divmod(count, 4096)
    return f"repeat(repeat('x', 4096), n / 20 * {blocks}) || repeat('x', n / 20 * {rest})"


def test_a_row_that_is_too_long(cluster):
    """The error's detail gives the sizes of the buffer, and of the piece that does not fit."""
    rest = LONGEST_ROW - 2 - 16 * 4 - 15 * PIECE - 6  # leaves room for a length only
    sql = f"""
        select {"piece, " * 15} rest, 12345::int8 from generate_series(1, 20) n,
            lateral (select {repeated(PIECE)}, {repeated(rest)} offset 0) v (piece, rest)"""
    with Wire(cluster) as wire:
        assert wire.check(sql, error="54000") == 19
