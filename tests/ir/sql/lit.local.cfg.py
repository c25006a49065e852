"""One throwaway server for all the SQL files. %{sql} runs a file, whose tables are temporary."""

import atexit
import os
import shlex

from harness import Cluster, Installation

installation = Installation(os.environ["PG_CONFIG"], os.environ["SPECJIT_BUILD_DIR"])
atexit.register(installation.close)
cluster = Cluster(installation, {"jit": "on", "jit_provider": "specjit", "fsync": "off"})
atexit.register(cluster.close)
cluster.start()
cluster.psql("--command=create extension specjit")

psql = [str(installation.program("psql")), "-XAqt", "--set=ON_ERROR_STOP=1"]
connection = cluster.conninfo(options="-c search_path=pg_temp")
# A spec that fails the checker is only declined. Each file has a backend that counts those.
no_failures = (
    "do $$ begin assert (select failures = 0 from specjit.stats), $m$a spec failed$m$; end $$"
)
config.substitutions = [
    *config.substitutions,
    ("%{sql}", f"{shlex.join([*psql, connection])} -f %s -c {shlex.quote(no_failures)}"),
]
