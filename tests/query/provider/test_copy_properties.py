"""COPY TO of seeded random tables, under random options and settings."""

import random

import pytest

from copy_support import SAMPLES

SETTINGS = {
    "datestyle": ["ISO", "ISO", "SQL", "Postgres, DMY", "German"],
    "timezone": ["UTC", "Etc/GMT-14", "X3:30", "America/St_Johns"],
    "extra_float_digits": [1, 1, 3, 0, -3],
    "bytea_output": ["hex", "escape"],
    "intervalstyle": ["postgres", "sql_standard"],
}


def digits(rng, most):
    return "".join(rng.choices("0001234599", k=rng.randint(1, most)))


def word(rng, type_name):
    if rng.random() < 0.15:
        return None
    if rng.random() < 0.3:
        return rng.choice(SAMPLES[type_name])
    match type_name:
        case "int2" | "int4" | "int8":
            return str(rng.randint(-9, 9) * int(digits(rng, 2 * int(type_name[-1]) - 1)))
        case "numeric" | "float4" | "float8":
            return f"{rng.choice('+-')}{digits(rng, 14)}.{digits(rng, 10)}e{rng.randint(-12, 12)}"
        case "date" | "timestamp" | "timestamptz":
            day = f"{rng.randint(1, 9999):04}-{rng.randint(1, 12)}-{rng.randint(1, 28)}"
            return f"{day} {rng.randrange(24)}:{rng.randrange(60)}:07.{digits(rng, 6)}"
        case "uuid":
            return rng.randbytes(16).hex()
        case "bytea":
            return "\\x" + rng.randbytes(rng.randrange(20)).hex()
        case "text" | "varchar" | "bpchar":
            return "".join(rng.choices("aaaaaaaaN01é ,|-.\\\"'{}\t\n\r\x02", k=rng.randrange(20)))
    return rng.choice(SAMPLES[type_name])


def literal(db, rng, type_name):
    if type_name.endswith("[]"):
        elements = ", ".join(literal(db, rng, type_name[:-2]) for _ in range(rng.randrange(5)))
        nested = f"[{elements}], [{elements}]" if elements and rng.random() < 0.1 else elements
        return f"array[{nested}]::{type_name}"
    text = word(rng, type_name)
    return f"{'null' if text is None else db.quote(text)}::{type_name}"


def random_options(db, rng, names):
    kind = rng.choice(["text", "text", "csv", "csv", "binary"])
    if kind == "binary":
        return "(format binary)"
    delimiter = rng.choice("\t,|;-: +/{E" + ("0.a\\" if kind == "csv" else ""))
    quote = rng.choice([c for c in '"""\'1-' if c != delimiter])
    nulls = [n for n in ("", "\\N", "NULL", "0", "t", "{}") if not {delimiter, quote} & set(n)]
    options = {"format": kind, "delimiter": delimiter, "null": rng.choice(nulls)}
    options["header"] = rng.choice(["true", "false"])
    forced = ""
    if kind == "csv":
        options |= {"quote": quote, "escape": rng.choice([quote, "\\", "0"])}
        forced = rng.choice(["", "", ", force_quote *", f", force_quote ({rng.choice(names)})"])
    return f"({', '.join(f'{name} {db.quote(text)}' for name, text in options.items())}{forced})"


@pytest.mark.parametrize("seed", range(10))
def test_random_tables(copier, seed):
    rng = random.Random(seed)
    types = [
        rng.choice(list(SAMPLES)) + rng.choice(["", "", "[]"]) for _ in range(rng.randint(2, 9))
    ]
    names = [f"c{i}" for i in range(len(types))]
    rows = [f"({', '.join(literal(copier, rng, name) for name in types)})" for _ in range(60)]
    copier.execute(f"create table t ({', '.join(names)}) as values {', '.join(rows)}")
    if rng.random() < 0.5:
        copier.execute(f"alter table t drop {names.pop(rng.randrange(len(names)))}")
    for _ in range(3):
        for name, choices in SETTINGS.items():
            copier.set(name, rng.choice(choices))
        chosen = rng.sample(names, rng.randint(1, len(names)))
        listed = ", ".join(chosen)
        source, copied = rng.choice(
            [("t", names), (f"t ({listed})", chosen), (f"(select {listed} from t)", chosen)]
        )
        copier.check_copy(source, random_options(copier, rng, copied), to=[rng.random() < 0.5])
