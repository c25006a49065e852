"""The hash table under IN lists, DISTINCT sets and the groups that are found before a sort."""

import pytest

from support import PRESORT, QUAL

# The second is a Fibonacci number, whose multiples crowd together under an unseeded multiplication.
STRIDES = [1, 46368, 2**32]


@pytest.mark.parametrize("stride", STRIDES)
@pytest.mark.parametrize("first", [0, 1])
def test_a_list_of_strided_integers(db, first, stride):
    """Zero marks a free entry, so it is a member, or not, in a way of its own."""
    db.execute(f"create table t as select n * {stride}::int8 as v from generate_series(-9, 2000) n")
    members = [n * stride for n in range(first, 1000, 2)]
    sql = f"select v from t where v in ({', '.join(map(str, members))})"
    rows = db.check(sql, QUAL, has="int_in_list size=0", handed_back=0, ordered=True)
    assert rows == [(str(member),) for member in members]


@pytest.mark.parametrize("stride", STRIDES)
def test_groups_and_sets_keep_strided_keys_as_they_grow(db, stride):
    db.execute(f"""
        create table t as select n % 300 * {stride}::int8 as k, n / 300 % 50 * {stride}::int8 as v
        from generate_series(0, 29999) n;
        analyze t; set work_mem = '64MB'
    """)
    sql = "select k, count(distinct v), count(*) from t group by k"
    rows = db.check(sql, PRESORT, has="find_group collect_member", handed_back=0, ordered=True)
    assert rows == [(str(n * stride), "50", "100") for n in range(300)]


def test_a_null_key_is_not_the_word_that_stands_for_it(db):
    db.execute("""
        create table t as select n, nullif(n % 3, 2) as k, nullif(repeat('x', n % 3), 'x') as s
        from generate_series(1, 300) n; analyze t
    """)
    for key in ("k", "s"):
        sql = f"select {key}, count(distinct n) from t group by 1"
        rows = db.check(sql, PRESORT, has="find_group", handed_back=0)
        assert [count for _, count in rows] == ["100"] * 3


def test_sixteen_keys(db):
    """Only the last tells the groups apart. The kernel would retire if it did not find them."""
    same = [f"{'0' if i % 2 else 'repeat(chr(120), 9)'} as k{i}" for i in range(15)]
    db.execute(f"""
        create table t as select n, {", ".join(same)}, repeat('y', n % 20) as k15
        from generate_series(1, 20000) n;
        analyze t; set work_mem = '16MB'
    """)
    keys = ", ".join(f"k{i}" for i in range(16))
    sql = f"select count(distinct n), count(*) from t group by {keys}"
    rows = db.check(sql, PRESORT, has="find_group", handed_back=0)
    assert rows == [("1000", "1000")] * 20
    assert db.site(sql, PRESORT).rows == 20000
