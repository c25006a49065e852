"""Rules, in the notation of expressions.py, for the functions that applications call."""

_ZONE = "'«Europe/Berlin¦America/New_York¦Australia/Lord_Howe¦Africa/Casablanca¦UTC¦EST»'"
_UNIT = "'«year¦quarter¦month¦week¦day¦hour¦minute»'"
_COUNT = "«-2¦0¦1¦2¦5¦40»"
_PIECE = "«'a'¦'b '¦' '¦''¦'ab'¦'é'¦{text}»"
_KEY = "'«a¦b¦n¦list¦deep¦absent»'"
_WIDE = "numeric«(38,18)¦(38,18)¦(30,12)»"
_DOCUMENTS = (
    """'{"a": "ab", "b": null, "n": 1.50, "list": [1, "a", [2], {"a": 1}]}'""",
    """'{"a": "12", "b": true, "n": -7, "deep": {"a": "é", "n": 1e40, "deep": {}}}'""",
    """'["a", 2.0, null, {"n": "3.5"}]'""",
    """'"a"'""",
)
_DOCUMENT = f"«{'¦'.join(_DOCUMENTS)}»::jsonb"
_STORED = f"(case when {{bool}} then {_DOCUMENT} when {{bool}} then {_DOCUMENT} end)"
_FOUND = f"({_STORED}«¦¦ -> 'deep'¦ -> 'list'¦ -> -1»)"
_TEXTS_OF = (
    f"({_FOUND} ->> {_KEY})",
    f"({_FOUND} «->> 0¦->> -1¦#>> array['list', '1']¦#>> array['deep', 'a']»)",
)
_VALUES = (
    "int",
    "float",
    "numeric",
    "text",
    "date",
    "timestamp",
    "timestamptz",
    "interval",
    "array",
)
_RANGE = "«'[0,9)'¦'(,3]'¦'empty'¦'[5,)'»::int8range"

RULES = {
    "int": (
        "«length¦char_length»({text})",
        f"strpos({{text}}, {_PIECE})",
        "{int}::text::«int2¦int4¦int8»",
        f"({_FOUND} ->> 'n')::«int4¦int8»",
    ),
    "float": (
        "«floor¦ceil¦round¦trunc»({float})",
        "sqrt(«abs¦»({float}))",
        "{numeric}::«float4¦float8»",
        "{numeric}::text::float8",
        f"({_FOUND} «->¦->>» 'n')::float8",
    ),
    "numeric": (
        *["({numeric} «/¦/¦%» «{numeric}¦nullif({numeric}, 0)¦nullif({int}, 0)»)"] * 3,
        "«floor¦ceil¦sign»({numeric})",
        "round({numeric} / nullif({numeric}, 0), «0¦2¦18»)",
        f"«¦round»({{numeric}}::{_WIDE} * {{numeric}}::{_WIDE})",
        f"({{numeric}}::{_WIDE} * {{numeric}}::{_WIDE})::numeric(38,18)",
        "{float}::numeric",
        "{numeric}::text::numeric",
        "extract(epoch from {interval})",
        "«greatest¦least»({numeric}, {numeric}, {numeric})",
        f"({_FOUND} «->¦->>» 'n')::numeric",
    ),
    "text": (
        "«lower¦upper¦md5¦btrim¦ltrim¦rtrim»({text})",
        f"«left¦right¦substr»({{text}}, {_COUNT})",
        f"substr({{text}}, {_COUNT}, «0¦1¦3¦{{int}}::int4»)",
        f"split_part({{text}}, {_PIECE}, «1¦2¦3¦-1¦-2»)",
        f"«btrim¦ltrim¦rtrim»({{text}}, {_PIECE})",
        f"replace({{text}}, {_PIECE}, {_PIECE})",
        "concat({text}, '-', {int}, {bool})",
        "to_char({timestamptz}, '«YYYY-MM¦IYYY-IW Dy¦DD Mon YY HH12:MI¦YYYYMMDD\"T\"HH24:SS.US»')",
        "to_char({timestamp}, '«YYYY-MM-01¦Q DDD MS¦FMMonth»')",
        *_TEXTS_OF * 2,
        f"{_FOUND}::text",
        *(
            f"«json¦jsonb»_build_«object¦array»('k', {{{family}}}, 'b', {{bool}})::text"
            for family in _VALUES
        ),
        *(f"to_«json¦jsonb»(«row¦»({{{family}}}))::text" for family in _VALUES),
    ),
    "date": (f"({{timestamptz}} at time zone {_ZONE})::date",),
    "timestamp": (
        f"({{timestamptz}} at time zone {_ZONE})",
        "date_bin('«15 minutes¦1 day¦7 days 1 second»', {timestamp}, '2001-02-03')",
    ),
    "timestamptz": (
        f"({{timestamp}} at time zone {_ZONE})",
        f"date_trunc({_UNIT}, {{timestamptz}}, {_ZONE})",
        "({timestamptz} «+¦-» {int} * interval '«1 day¦1 month¦90 minutes»')",
        "to_timestamp({float})",
    ),
    "time": ("{timestamptz}::time",),
    "interval": ("({interval} «+¦-» {interval})", "({interval} * {int})"),
}
CONDITIONS = (
    *["({text} «¦not »«like¦ilike» «'%A_%'¦'a%B%'¦'_'¦'%é%'¦{text}¦('%' || {text} || '%')»)"] * 2,
    *["({text} «~¦~*¦!~» '«^a¦b+ ?$¦(ab|c){2,}¦\\mA\\w*\\M¦[^a-c]¦(a)\\1¦a(?=b)»')"] * 2,
    f"starts_with({{text}}, {_PIECE})",
    '({text} «<¦>=» {text} collate "C")',
    f"({_FOUND} ? {_KEY})",
    f"({_FOUND} «?|¦?&» array[{_KEY}, {_KEY}])",
    f"""({_FOUND} «@>¦<@» «'{{"a": "ab"}}'¦'[1.0]'¦'"a"'¦'{{"list": [[]]}}'»)""",
    "(({int}, {text}) «<¦<=¦>¦>=» ({int}, {text}))",
    "({array} «@>¦<@¦&&» {array})",
    "({int} «= any¦<> all» ((select {array!})::int4[]))",
    f"({{int}}::int8 <@ {_RANGE})",
    f"((case when {{bool}} then {_RANGE} else {_RANGE} end) «&&¦@>¦<@» {_RANGE})",
)
AGGREGATES = (
    f"sum({{numeric}}::{_WIDE} * {{numeric}}::{_WIDE})",
    "«sum¦avg»({numeric} / nullif({numeric}, 0))",
)
AGGREGATES_OF_ORDERED_ROWS = tuple(
    f"«json¦jsonb»_agg(«row¦»({{{family}}}))::text" for family in _VALUES
)
