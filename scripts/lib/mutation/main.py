"""The command line of scripts/mutate."""

import argparse
import re
import shutil
import sys
from pathlib import Path

from harness import HarnessError
from mutation import table
from mutation.table import Mutation
from mutation.workspace import Workspace


def choose(names: list[str]) -> list[Mutation]:
    mutations = table.load()
    if unknown := set(names) - {name for each in mutations for name in (each.family, str(each))}:
        raise HarnessError(f"no family or mutation is named {min(unknown)}; see --list")
    return [each for each in mutations if not names or {each.family, str(each)} & set(names)]


def is_caught(workspace: Workspace, mutation: Mutation) -> bool:
    """Only a failure of the test itself counts: not one of the build, or of a fixture."""
    with workspace.mutated(mutation):
        done = workspace.test([mutation.test])
    if done.returncode == 0:
        print(f"SURVIVED  {mutation}: {mutation.test} passed", flush=True)
        return False
    if done.returncode != 1 or not re.search(r"^FAILED ", done.stdout, re.M):
        raise HarnessError(f"{mutation}: its test could not run:\n{done.stdout}")
    cause = re.search(r"^\S+\.py:\d+: (.*)", done.stdout, re.M)
    print(f"caught    {mutation}: {cause[1] if cause else mutation.test:.110}", flush=True)
    return True


def check(pg_config: str, mutations: list[Mutation]) -> bool:
    if (found := shutil.which(pg_config)) is None:
        raise HarnessError(f"cannot run {pg_config}")
    workspace = Workspace(Path(found).absolute())
    for mutation in mutations:
        if mutation.since > workspace.major:
            print(f"left out  {mutation}: it needs PostgreSQL {mutation.since} or later")
    mutations = [mutation for mutation in mutations if mutation.since <= workspace.major]
    if not mutations:
        raise HarnessError("no mutation is left to try")
    workspace.refresh()
    print("Building, and running the tests with no mutation", flush=True)
    done = workspace.test(sorted({mutation.test for mutation in mutations}))
    if done.returncode != 0:
        raise HarnessError(f"the tests fail with no mutation:\n{done.stdout}")
    caught = sum(is_caught(workspace, mutation) for mutation in mutations)
    print(f"{caught} of {len(mutations)} mutations were caught")
    return caught == len(mutations)


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/mutate")
    parser.add_argument("--pg-config", required=True)
    parser.add_argument("--list", action="store_true")
    parser.add_argument("names", nargs="*")
    arguments = parser.parse_intermixed_args()
    try:
        mutations = choose(arguments.names)
        if arguments.list:
            for mutation in mutations:
                print(f"{mutation!s:40} {mutation.test}")
        elif not check(arguments.pg_config, mutations):
            sys.exit(1)
    except HarnessError as error:
        sys.exit(f"mutate: {error}")


if __name__ == "__main__":
    main()
