"""Types, and their ordinary and extreme values as input text."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from random import Random


@dataclass(frozen=True)
class Type:
    name: str
    #: Types of one family can be compared with each other, and mixed in an expression.
    family: str
    #: The value for an integer. Within a family, equal integers tend to give equal values.
    ordinary: Callable[[int], str]
    edges: tuple[str, ...]
    #: Whether equal values always print alike, unlike 1.0 and 1.00, or 0 and -0.
    canonical: bool = True
    #: Whether its ordinary values are long enough to be compressed or stored out of line.
    toasted: bool = False
    #: If there are any, they are drawn in place of `ordinary`, and give values that equal its.
    spellings: tuple[Callable[[int], str], ...] = ()

    def draw(self, rng: Random, spread: int, wildness: float) -> str:
        """One of about `spread` ordinary values or, with probability `wildness`, an extreme one."""
        if rng.random() < wildness:
            return rng.choice(self.edges)
        spell = rng.choice(self.spellings) if self.spellings else self.ordinary
        return spell(int(rng.random() * spread) - spread // 4)


#: No input text can hold one, but this cast makes one.
ZERO_BYTE = """''::"char"::char(1)::text"""


def quote(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def _digest(number: int) -> str:
    return hashlib.sha256(str(number).encode()).hexdigest()


def decimal(units: int, scale: int) -> str:
    digits = str(abs(units)).rjust(scale + 1, "0")
    return "-" * (units < 0) + (f"{digits[:-scale]}.{digits[-scale:]}" if scale else digits)


def _integer(name: str, bits: int) -> Type:
    limits = [2 ** (width - 1) for width in (8, 16, 32, 64) if width <= bits]
    edges = [value for limit in limits for value in (limit - 1, limit - 2, -limit, 1 - limit)]
    edges += [*limits[:-1], 0, -1, int(limits[-1] ** 0.5), int(limits[-1] ** 0.5) + 1]
    return Type(name, "int", str, tuple(map(str, edges)))


def fixed_numeric(precision: int, scale: int) -> Type:
    limit = 10**precision

    def text(units: int) -> str:
        return decimal(units, scale) if scale >= 0 else str(units * 10**-scale)

    def ordinary(k: int) -> str:
        units = abs(k) * 10 ** max(scale, 0) // 4
        return text(units % limit * (-1 if k < 0 else 1))

    units = [limit - 1, 1 - limit, limit // 2, limit // 10, limit // 3, 0, 1, -1, 5, -15]
    units += [n for n in (9999, 10**4, 2**31, 2**63 - 1, 2**63, -(2**63), 2**127) if abs(n) < limit]
    edges = (*(text(n) for n in units if abs(n) < limit), "NaN")
    return Type(f"numeric({precision},{scale})", "numeric", ordinary, edges)


def _free_numeric(k: int) -> str:
    """Neighbours are often equal, with different scales."""
    scale = (2, 0, 3, 2, 9, 1, 4)[k % 7]
    return decimal((k - k % 2) * 10**scale // 4, scale)


WORDS = ("", "a", "ab", "abc", "b", "ba", "Ab", "é", "a b", "abcdefgh", "abcdefghi", "日本", "ab ")
_TEXT_EDGES = ("", " ", "a  ", "%", "_", "\\", "a\tb", "a\nb", "\r", '"', "a,b", "'", "\\.", "\\N")
# Either side of the longest short header; compressed in line; stored out of line.
_LONG_TEXTS = ("a" * 126, "a" * 127, "ab" * 1500, "".join(map(_digest, range(40))))


def _word(k: int) -> str:
    turn, place = divmod(k, len(WORDS))
    return WORDS[place] + (str(turn) if turn > 0 else "c" * (turn < 0) + str(turn)[2:])


def string(name: str, length: int | None = None, *, canonical: bool = True) -> Type:
    edges = tuple(text[:length] for text in _TEXT_EDGES + _LONG_TEXTS)
    return Type(name, "text", lambda k: _word(k)[:length], edges, canonical)


def _moment(k: int) -> datetime:
    time = timedelta(seconds=k * 7919 % 86400, microseconds=k % 5 * 123450 * (k % 2))
    return datetime(2000, 1, 1) + timedelta(days=k * 5) + time * (k % 3 > 0)


def _float(name: str, edges: str) -> Type:
    common = "0 -0 NaN Infinity -Infinity 0.5 1.5 2.5 0.1 32767.5 2147483648 9223372036854775808"
    values = tuple(f"{common} {edges}".split())
    return Type(name, "float", lambda k: str(k / (4 if k % 3 else 10)), values, canonical=False)


_DAYS = (
    *("infinity", "-infinity", "4713-01-01 BC", "0001-12-31 BC", "0001-01-01", "1900-02-28"),
    *("1969-12-31", "1999-12-31", "2000-02-29", "2004-01-31", "2021-01-03", "2024-12-30"),
    *("9999-12-31", "10000-01-01", "294276-12-30"),
)
_MOMENTS = (*_DAYS, "1999-12-31 23:59:59.999999", "2021-03-14 02:30", "2021-11-07 01:30:00.5")
_NUMERICS = (
    *("NaN", "Infinity", "-Infinity", "0", "0.000", "0.5", "-0.5", "2.5"),
    *("1e-38", "1e-39", "1e-70", "1e18", "1e37", "-1e38", "1e300"),
    *(str(n) for n in (2**31, 2**63 - 1, -(2**63), 2**63, 2**127 - 1, -(2**127), 10**38 - 1)),
    *("0." + "9" * 38, "9" * 19 + "." + "9" * 19, "32767.5", "9999.99995"),
)
_TYPMODS = (
    *((1, 0), (4, 2), (4, 4), (9, 0), (9, 4), (12, 2), (15, 2), (18, 0), (18, 6), (19, 0)),
    *((19, 4), (20, 10), (30, 15), (38, 0), (38, 10), (38, 38), (39, 2), (60, 40), (5, -2), (3, 5)),
    *((38, 18), (65, 30)),
)

ENUM_LABELS = 200
#: A label that is added later is out of the order of the others' OIDs.
CREATE_ENUM = (
    f"create type label as enum ({', '.join(quote(f'l{k}') for k in range(ENUM_LABELS))});\n"
    "alter type label add value 'late' before 'l1';"
)

_LOCALES = {
    "english": "provider = icu, locale = 'en'",
    "czech": "provider = icu, locale = 'cs'",
    "danish": "provider = icu, locale = 'da'",
    "numbered": "provider = icu, locale = 'en@colNumeric=yes;colAlternate=shifted'",
    "folded": "provider = icu, locale = '@colStrength=secondary', deterministic = false",
    "system": "provider = libc, locale = 'en_US.UTF-8'",
}
#: How each is created. A server that lacks its provider or its locale has "C" in its place.
COLLATIONS = {
    name: f"do $$ begin set local client_min_messages = error; create collation {name} ({options});"
    f'\nexception when others then create collation {name} from "C"; end $$;'
    for name, options in _LOCALES.items()
}

INT4 = _integer("int4", 32)
TYPES = (
    _integer("int2", 16),
    INT4,
    _integer("int8", 64),
    _float("float4", "3.4e38 -3.4e38 1e-45 1.2e-38 16777217"),
    _float("float8", "1.7e308 -1.7e308 5e-324 1e-300 1e39 1e154 9007199254740993"),
    *[Type("numeric", "numeric", _free_numeric, _NUMERICS, canonical=False)] * 7,
    *(fixed_numeric(*typmod) for typmod in _TYPMODS),
    string("text"),
    string('text collate "C"'),
    string("varchar(12)", 12),
    string("char(1)", 1),
    string("char(10)", 10),
    string("bpchar", canonical=False),
    Type("bool", "bool", lambda k: "tf"[k % 2], ("t", "f")),
    Type("date", "date", lambda k: str(_moment(k).date()), (*_DAYS, "5874897-12-31")),
    Type("timestamp", "timestamp", lambda k: str(_moment(k)), _MOMENTS),
    Type("timestamp(0)", "timestamp", lambda k: str(_moment(k)), _MOMENTS),
    Type("timestamptz", "timestamptz", lambda k: str(_moment(k)), _MOMENTS),
    Type("time", "time", lambda k: str(_moment(k).time()), ("00:00", "24:00", "23:59:59.999999")),
    Type(
        "interval",
        "interval",
        lambda k: f"{k} " + ("hours", "days", "months", "seconds", "days 1 second")[k % 5],
        ("0", "1 month -30 days", "24 hours", "1 day", "-1 microsecond", "178000000 years"),
        canonical=False,
    ),
    Type("uuid", "uuid", lambda k: _digest(k)[:32], ("0" * 32, "f" * 32, "0" * 31 + "1")),
    Type("label", "enum", lambda k: f"l{k % ENUM_LABELS}", ("late", "l0")),
    Type("oid", "oid", lambda k: str(k % 2**32), ("0", "2147483648", "4294967295")),
    Type(
        "bytea",
        "bytea",
        lambda k: "\\x" + _word(k).encode().hex(),
        ("\\x", "\\x00", "\\x0000", "\\xff", "\\x5c", *_LONG_TEXTS),
    ),
    Type(
        "int4[]",
        "array",
        lambda k: f"{{{k},{k % 3 or 'NULL'}}}",
        ("{}", "{NULL}", "{{1,2},{3,4}}", "[0:1]={1,2}", "{-2147483648}"),
    ),
)
FAMILIES = {
    family: [type_ for type_ in TYPES if type_.family == family]
    for family in dict.fromkeys(type_.family for type_ in TYPES)
}


def _padded(k: int) -> str:
    """Neighbours are equal, with different padding."""
    return _word(k // 3) + " " * (k % 4)


def _toasted(k: int) -> str:
    """Short, compressed, out of line, or both. Some differ only at their ends."""
    noise = _LONG_TEXTS[-1]
    return ("", "ab" * 1500, noise, noise * 2)[k % 4] + _word(k // 4)


def _with_all_digits(precision: int, scale: int) -> Type:
    """Products of these pass 128 bits, or nearly do."""

    def ordinary(k: int) -> str:
        digits = min(scale + 1 + k % 4 * 6, precision)
        return decimal(int(_digest(k), 16) % 10**digits * (-1 if k < 0 else 1), scale)

    return replace(fixed_numeric(precision, scale), ordinary=ordinary)


def _often_infinite(name: str) -> Type:
    base = next(type_ for type_ in TYPES if type_.name == name)
    infinities = {2: "infinity", 5: "-infinity"}
    return replace(base, ordinary=lambda k: infinities.get(k % 9) or base.ordinary(k))


#: Types whose ordinary values are what is rare in the others. They would make poor keys for joins.
AWKWARD_TYPES = (
    *[replace(string("bpchar", canonical=False), ordinary=_padded)] * 3,
    *[replace(string("text"), ordinary=_toasted, toasted=True)] * 2,
    _with_all_digits(38, 18),
    _with_all_digits(65, 30),
    *map(_often_infinite, ("numeric", "float8", "date", "timestamp", "timestamptz")),
)
