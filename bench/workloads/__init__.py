"""The built-in workloads, by name. Each is a function of the data's size."""

from collections.abc import Callable

from bench.model import Size, Workload
from bench.workloads import adverse, micro, overhead, shapes, shop, tpch

WORKLOADS: dict[str, Callable[[Size], Workload]] = {
    "numeric": micro.numeric,
    "scans": micro.scans,
    "btree": micro.btree,
    "distinct": micro.distinct,
    "copy": micro.copy,
    "tpch": tpch.as_specified,
    "tpch-varchar": tpch.with_bigint_and_varchar,
    "shop": shop.shop,
    "operators": shop.operators,
    "pgbench": micro.pgbench,
    "overhead": overhead.overhead,
    "wait": tpch.waits,
    "shapes": shapes.shapes,
    "adverse": adverse.adverse,
}
