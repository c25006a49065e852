"""Loading datasets once, and bringing them into shared buffers."""

import fcntl
import hashlib
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from bench.model import Dataset
from harness import Cluster, HarnessError, Installation, Session
from harness.cli import ROOT, say


def table(name: str, rows: int) -> Dataset:
    """The dataset that bench/tables/NAME.sql creates."""
    script = (ROOT / "bench" / "tables" / f"{name}.sql").read_text()
    return Dataset(f"{name}_{rows}", f"\\set rows {rows}\n{script}")


def search_path(datasets: Iterable[Dataset]) -> str:
    return ",".join(dataset.schema for dataset in datasets)


@contextmanager
def kept_directory(directory: Path | None, installation: Installation) -> Iterator[Path | None]:
    """This version's data directory within --data-dir, locked against a second runner."""
    if directory is None:
        yield None
        return
    if not directory.exists():
        directory.mkdir(parents=True)
        directory.chmod(0o755)
    data_dir = directory / f"specjit-bench-pg{installation.major}"
    with data_dir.with_suffix(".lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise HarnessError(f"another run is using {data_dir}") from None
        yield data_dir


def load(cluster: Cluster, dataset: Dataset) -> None:
    """Load a dataset, unless an earlier run finished loading it by the same recipe."""
    schema = dataset.schema
    recipe = repr(dataset).replace(str(ROOT), "")  # the same from any checkout
    mark = hashlib.sha256(recipe.encode()).hexdigest()
    _create_database(cluster, dataset)
    with cluster.connect(options="-c jit=off", dbname=dataset.database) as session:
        found = session.value(
            f"select obj_description(to_regnamespace('{schema}'), 'pg_namespace')"
        )
        if found == mark:
            return
        say(f"Loading {schema}")
        start = time.monotonic()
        session.execute(f"drop schema if exists {schema} cascade; create schema {schema}")
        options = f"-c search_path={schema} -c jit=off"
        cluster.run(*dataset.command, dataset.database, options=options, stdin=dataset.script)
        tables = session.rows(f"select oid::regclass from {_relations([dataset], 'r', 'm')}")
        for (name,) in tables if dataset.frozen else ():
            session.execute(f"vacuum (freeze, analyze) {name}")
        session.execute(f"comment on schema {schema} is '{mark}'; checkpoint")
        say(f"  took {time.monotonic() - start:.1f} s")


def prewarm(session: Session, datasets: Iterable[Dataset]) -> None:
    """Read the datasets' tables, indexes and TOAST data into shared buffers."""
    relations = _relations(datasets, "r", "m", "i")
    session.execute("set jit = off; create extension if not exists pg_prewarm schema public")
    fits = session.value(f"""
        select coalesce(sum(public.pg_prewarm(oid)), 0)
               < (select setting::int8 from pg_settings where name = 'shared_buffers')
        from (select oid from {relations}
              union select reltoastrelid from {relations} and reltoastrelid <> 0) relations""")
    if fits != "t":
        say("warning: the data does not fit in shared buffers; raise them with --set")


def _create_database(cluster: Cluster, dataset: Dataset) -> None:
    with cluster.connect() as session:
        if not session.rows(f"select from pg_database where datname = '{dataset.database}'"):
            session.execute(f"""
                create database "{dataset.database}"
                template template0 locale_provider icu icu_locale '{dataset.icu_locale}'""")


def _relations(datasets: Iterable[Dataset], *kinds: str) -> str:
    return (
        f"pg_class where relnamespace = any('{{{search_path(datasets)}}}'::regnamespace[])"
        f" and relkind = any('{{{','.join(kinds)}}}')"
    )
