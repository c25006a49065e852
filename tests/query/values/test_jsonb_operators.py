"""Seeded jsonb documents, against the server's operators and casts."""

import json
import random

from support import PROJECTION, select, values

KEYS = ["a", "b", "0", "-1", "", "é", "ab", "a longer key", "a longer key than that"]
SCALARS = [None, True, False, 0, 1, 1.0, -2.5, 1e20, 1e-70, 10**45, "", "a", "b", "1", 'q"\n', "é"]
NUMBERS = """0|-0|1|1.0|1.5|2.5|-0.5|1e2|32768|2147483648|9223372036854775808|1e39|1e-50|1e400
    |0.1|16777217|123456789.123456789|null|true|[1]|{}|"1"|" 1"|"-0"|"1.50"|"1e2"|"NaN"|"t"|""
"""


def document(rng, depth=0):
    if depth > 2 or rng.random() < 0.15 + 0.25 * depth:
        return rng.choice(SCALARS)
    size = rng.choice([0, 1, 2, 3, 5] + [15, 16, 17, 32, 33, 70] * (depth == 0))
    if rng.random() < 0.4:
        return [document(rng, depth + 1) for _ in range(size)]
    keys = rng.sample(KEYS + [f"k{n}" for n in range(size)], size)
    return {key: document(rng, depth + 1) for key in keys}


def part_of(rng, value):
    """Usually something that the value contains."""
    if rng.random() < 0.05:
        return document(rng, 2)
    if isinstance(value, list):
        chosen = [part_of(rng, item) for item in rng.sample(value, min(len(value), 2))]
        return chosen[0] if chosen and rng.random() < 0.2 else chosen
    if isinstance(value, dict):
        return {key: part_of(rng, value[key]) for key in rng.sample([*value], min(len(value), 2))}
    return value


def load_documents(db):
    """They come to have short and long headers, and to be compressed or external."""
    rng = random.Random(1)
    rows = [(None, "1", "a", 0), ("[1]", None, None, None)]
    for _ in range(700):
        value = document(rng)
        key = rng.choice([*KEYS, *(value if isinstance(value, dict) else [])])
        index = rng.choice([0, -1, 1, -2, rng.randint(-71, 71), -(2**31)])
        rows.append((json.dumps(value), json.dumps(part_of(rng, value)), key, index))
    db.load("t", "j jsonb, part jsonb, k text, n int", rows)
    padded = "select j || jsonb_build_object('b', repeat('x', 3000)), part, k, n from t limit 20"
    db.execute(f"""
        insert into t {padded}; alter table t alter j set storage external; insert into t {padded}
    """)


def test_fields_elements_and_paths(db):
    load_documents(db)
    found = ["j -> k", "j -> n", "j -> k -> 0", "j #> '{a,b}'", "j #> '{0,-1}'"]
    texts = ["j ->> k", "j ->> n", "j -> 'a' ->> -1", "j #>> '{-1,a}'", "j #>> '{\"\"}'"]
    sql = select([*found, *texts, *(f"pg_column_size({value})" for value in found[:2])], "t")
    db.check(
        sql,
        PROJECTION,
        has="jsonb_root jsonb_datum jsonb_field jsonb_element jsonb_text",
        handed_back=0,
    )
    db.execute(f"set jit = off; create table stored as {select(['j -> k a, j -> n b, *'], 't')}")
    sql = "select row(j -> k, j -> n)::record *= row(a, b)::record from stored"
    assert set(db.compare(sql)) == {("t",)}


def test_odd_paths(db):
    load_documents(db)
    paths = ["{}", "{a,null}", "{+0}", '{" 0"}', "{-}", "{99999999999}", "{0,0,0,0,0,0,0,0}"]
    for path in paths:
        db.compare(f"select j #> '{path}', j #>> '{path}' from t")


def test_keys_and_containment(db):
    load_documents(db)
    tests = ["j @> part", "j <@ part", "j ? k", "j ?| '{a,é}'", "j ?& '{a,b}'", "j -> k ? 'a'"]
    tests += ["j -> k @> (part -> k)", "j @> '{\"a\": 1.00}'", "j @> '[[]]'"]
    sql = select(tests, "t")
    rows = db.check(sql, PROJECTION, has="jsonb_has jsonb_includes", lacks="call", handed_back=0)
    assert all({"t", "f"} <= set(column) for column in zip(*rows, strict=True))


def test_casts_of_a_value_and_of_its_text(db):
    source = f"select jsonb_build_object('a', v) as j from {values('jsonb', NUMBERS)} as listed"
    types = ["int2", "int8", "numeric", "float4", "float8"]
    casts = [f"(j {arrow} 'a')::{name}" for arrow in ("->", "->>") for name in types]
    states = db.check_each(
        [*casts, "(j ->> 'a')::bool"], source, has="jsonb_number", handed_back=70
    )
    assert states == {"22003", "22023", "22P02"}


def test_a_document_is_computed_once(db):
    """A step that may be a key or an index uses it twice, as does a list of keys."""
    db.execute("""
        create table t as select jsonb_build_array(i, 'b') as j from generate_series(1, 3) as i;
        create function noisy(j jsonb) returns jsonb language plpgsql
        as $$ begin raise notice '%', j; return j; end $$
    """)
    sql = "select noisy(j) #> '{0}', noisy(j) ?| '{a,b}', noisy(j -> 0) <@ noisy(j) from t"
    db.check(sql, PROJECTION, has="jsonb_element jsonb_has", handed_back=0)


def test_results_in_domains_and_choices(db):
    load_documents(db)
    db.execute("create domain document as jsonb; create domain word as text")
    tests = ["(j -> k)::document", "(j -> k)::document ->> 0", "coalesce(j -> k, j) -> 0"]
    tests += ["case when n > 0 then j -> n else part end", "upper((j ->> k)::word)"]
    tests += ["nullif(j -> k, part)", "(j -> k)::text", "pg_column_size(coalesce(j -> k, j))"]
    db.check(select(tests, "t"), PROJECTION, has="jsonb_field", handed_back=0)
