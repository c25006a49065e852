"""The Makefile, META.json and the guard against removal. scripts/test-install does the rest."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest

from manual_support import ROOT, read


def attempt(*command, **variables):
    inherited = {k: v for k, v in os.environ.items() if not k.startswith(("PG", "MAKE", "DESTDIR"))}
    return subprocess.run(
        command,
        env=inherited | variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )


@pytest.fixture
def make(tmp_path):
    def run(*arguments, **variables):
        return attempt("make", "-C", ROOT, f"BUILD_DIR={tmp_path}/tree", *arguments, **variables)

    return run


def test_meta_json_matches_the_extension():
    meta = json.loads(read("META.json"))
    extension = meta["provides"]["specjit"]
    (version,) = re.findall(
        r"default_version = '(.*)'", read("jit_plugin/provider/specjit.control")
    )
    assert meta["version"] == extension["version"] == f"{version}.0"
    assert (ROOT / extension["file"]).exists()
    assert (ROOT / extension["docfile"]).exists()


def test_make_names_a_missing_server(make):
    result = make("PG_CONFIG=/nowhere/pg_config")
    assert result.returncode != 0
    assert "/nowhere/pg_config was not found" in result.stdout


def test_installcheck_passes_and_leaves_nothing(make, cluster):
    cluster.psql("--command=create database installcheck")
    result = make(
        "installcheck",
        PG_CONFIG=os.environ["PG_CONFIG"],
        PGDATABASE="installcheck",
        **cluster.client_environment(),
    )
    with cluster.connect(dbname="installcheck") as session:
        left = session.value("select to_regnamespace('specjit')")
    cluster.psql("--command=drop database installcheck with (force)")
    assert result.returncode == 0, result.stdout
    assert "specjit works." in result.stdout
    assert left is None


def test_a_broken_installation_fails_installcheck_and_can_be_removed(
    make, new_installation, new_cluster
):
    """It is one test, since it takes an installation, a cluster and a configured tree."""
    private = new_installation()
    private.compiler.unlink()
    cluster = new_cluster({"shared_preload_libraries": "specjit"}, installation=private)

    result = make("installcheck", PG_CONFIG=os.environ["PG_CONFIG"], **cluster.client_environment())
    assert result.returncode != 0
    assert "no kernel took any rows" in result.stdout

    if not os.access(f"/proc/{cluster.pid}/cwd", os.R_OK):
        pytest.skip("the guard finds this server through /proc, which hides it here")

    # The headers are needed to configure, and a private installation has none.
    pg_config = private.bindir / "with_headers"
    pg_config.write_text(
        f'#!/bin/sh\ncase $1 in --include*) exec {os.environ["PG_CONFIG"]} "$1" ;; esac\n'
        f'exec {private.bindir}/pg_config "$1"\n'
    )
    pg_config.chmod(0o755)
    cache = (Path(os.environ["SPECJIT_BUILD_DIR"]) / "CMakeCache.txt").read_text()
    (llvm,) = re.findall(r"^LLVM_CONFIG:\w+=(.*)", cache, re.M)

    result = make("uninstall", f"PG_CONFIG={pg_config}", f"CMAKE_FLAGS=-DLLVM_CONFIG={llvm}")
    assert result.returncode != 0
    assert f"cluster {cluster.data_dir} has shared_preload_libraries" in result.stdout
    assert (private.pkglibdir / "specjit.so").exists()

    cluster.restart({"shared_preload_libraries": ""})
    result = make("uninstall")  # for the server that the tree remembers
    assert result.returncode == 0, result.stdout
    assert not [path for path in private.root.rglob("specjit*") if not path.is_dir()]
