"""Faults that scripts/mutate once got past the tests.

Comparing sorted rows hides a fault that only swaps the answers of two rows, unless each row says
which it is. Any order of a type, right or wrong, gives the same answers over all pairs.
"""

import re
from pathlib import Path

import pytest

from support import FUSED, PROJECTION, TRANSITION, comparisons, select, values

BYTES_H = (Path(__file__).resolve().parents[2] / "ir_templates/bytes.h").read_text()
MULTIPLIER = int(re.search(r"HASH_MULTIPLIER UINT64CONST\((\w+)\)", BYTES_H)[1], 16)
WORD = 2**64

ORDERED = {
    "bool": "f t",
    "oid": "0 1 2147483647 2147483648 4294967295",
    "time": "00:00 12:00:00.000001 24:00",
    "uuid": " ".join(f"{n:032x}" for n in (0, 1, 255, 256, 2**63, 2**64, 2**127, 2**128 - 1)),
    "numeric": "-Infinity -1 -0.5 -1e-38 0 0.000 1e-70 1e-38 0.5 1 10000 1e300 Infinity NaN",
}


@pytest.mark.parametrize("type_name", ORDERED)
def test_which_of_each_pair_is_less(db, batching, type_name):
    source = values(type_name, ORDERED[type_name])
    db.execute(f"create table t as select x.v as a, y.v as b from {source} x, {source} y")
    db.check(select(["a", "b", *comparisons("a", "b")], "t"), PROJECTION, lacks="call interpret")


def test_the_later_of_equal_extremes_is_kept(db, batching):
    db.load("t", "g int, v numeric", [(1, "1.0"), (1, "1.00"), (2, "1.00"), (2, "1.0")])
    rows = db.check("select g, min(v), max(v) from t group by g", TRANSITION, has="packed_extreme")
    assert rows == [("1", "1.00", "1.00"), ("2", "1.0", "1.0")]


def colliding_word(n):
    """Its hash is n, and a group's tag drops the low bits."""
    return (n * pow(MULTIPLIER, -1, WORD) + WORD // 2) % WORD - WORD // 2


def colliding_bytes(n):
    """The second word cancels the hash of the first and of the length."""
    high, low = divmod((n * MULTIPLIER + 16) % WORD, 2**32)
    return n.to_bytes(8, "little") + (low << 32 | high).to_bytes(8, "little")


@pytest.mark.parametrize("type_name", ["int8", "bytea"])
def test_group_keys_with_one_hash(db, type_name):
    key = colliding_word if type_name == "int8" else colliding_bytes
    db.load("t", f"k {type_name}", [(key(n % 20),) for n in range(400)])
    db.execute("analyze t; set enable_sort = off")
    rows = db.check("select k, count(*) from t group by k", FUSED, handed_back=0, has="group_key")
    assert [count for _, count in rows] == ["20"] * 20
