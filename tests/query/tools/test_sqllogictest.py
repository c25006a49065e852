"""The runner of SQLite's corpus takes the right records, and notices a difference."""

from fuzzing.sqllogictest import run_file

CORPUS = """hash-threshold 8

statement ok
create table t as select generate_series(1, 9) as i

# A comment.
query I rowsort
select i
from t where i > 7
----
8
9

onlyif mysql # not ours
query I
select 1 div 2

skipif postgresql
query I
select ifnull(1, 2)

skipif mysql
query I
select 1 / (i - 1) from t

query T
select current_setting('jit')
----
on
"""


def test_a_file(db, tmp_path):
    path = tmp_path / "corpus.test"
    path.write_text(CORPUS)
    db.execute("set search_path = corpus")
    with db.kernels_take_rows(9):
        counts = run_file(db, path, float("inf"), 1)
    db.execute("drop schema corpus cascade")
    assert counts == {"queries": 3, "errors": 1, "differences": 1}
