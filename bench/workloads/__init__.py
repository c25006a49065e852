"""The built-in workloads. Nothing is imported here, so that --help can list them."""

#: By name, the function in this package that makes each from a Size.
WORKLOADS = {
    "numeric": "micro.numeric",
    "scans": "micro.scans",
    "btree": "micro.btree",
    "distinct": "micro.distinct",
    "copy": "micro.copy",
    "tpch": "tpch.as_specified",
    "tpch-varchar": "tpch.with_bigint_and_varchar",
    "shop": "shop.shop",
    "operators": "shop.operators",
    "pgbench": "micro.pgbench",
    "overhead": "overhead.overhead",
    "pruning": "overhead.pruning",
    "wait": "tpch.waits",
    "shapes": "shapes.shapes",
    "short": "short.short",
    "adverse": "adverse.adverse",
}
