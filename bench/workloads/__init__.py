"""The built-in workloads, by name. Each is a function of the data's size."""

from collections.abc import Callable

from bench.model import Size, Workload
from bench.workloads import adverse, micro, overhead, tpch

WORKLOADS: dict[str, Callable[[Size], Workload]] = {
    "numeric": micro.numeric,
    "scans": micro.scans,
    "btree": micro.btree,
    "distinct": micro.distinct,
    "copy": micro.copy,
    "tpch": tpch.as_specified,
    "tpch-varchar": tpch.with_bigint_and_varchar,
    "pgbench": micro.pgbench,
    "overhead": overhead.overhead,
    "adverse": adverse.adverse,
}
