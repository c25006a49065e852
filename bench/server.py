"""The configuration that measurements are made under."""

import os
import shutil

from harness import Cluster, HarnessError, Settings

_MEMORY_MB = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 2**20

BASE_SETTINGS: Settings = {
    "shared_buffers": f"{min(4096, _MEMORY_MB // 3)}MB",
    "work_mem": "64MB",
    # Nothing in the background competes with the query, and row order repeats.
    "autovacuum": "off",
    "fsync": "off",
    "checkpoint_timeout": "1d",
    "synchronize_seqscans": "off",
    # For loading.
    "maintenance_work_mem": "256MB",
    "max_locks_per_transaction": 512,
    "max_wal_size": "4GB",
    "wal_level": "minimal",
    "max_wal_senders": 0,
}
SERIAL: Settings = {"max_parallel_workers_per_gather": 0}


def provider_settings(provider: str, *, preload: bool = False) -> Settings:
    """Each provider at its defaults, but for the threshold of a specjit that is not preloaded."""
    settings: dict[str, object] = {"jit": "on", "jit_provider": provider}
    if provider == "specjit":
        settings |= {"shared_preload_libraries": "specjit"} if preload else {"jit_above_cost": 1000}
    return settings


def start_afresh(cluster: Cluster, settings: Settings) -> None:
    """Restart under exactly these settings, with an empty kernel cache and a working provider."""
    cluster.stop()
    shutil.rmtree(cluster.cache_dir, ignore_errors=True)
    cluster.settings = dict(settings)
    cluster.start()
    with cluster.connect() as session:
        if session.value("select pg_jit_available()") != "t":
            raise HarnessError(f"the server cannot load the provider {settings['jit_provider']}")
