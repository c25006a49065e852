# shellcheck shell=bash
# What the scripts share: messages, Debian packages and finding servers. Source it.
# Messages go to standard error, as callers capture standard output.

set -euo pipefail
shopt -s inherit_errexit

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
# Debian's own Python, which sees Debian's python3-* packages; the one on PATH may not.
PYTHON=/usr/bin/python3
DEFAULT_LLVM=19

# Under root the server runs as another account, which cannot enter root's home.
if ((EUID == 0)); then
	CACHE_DIR=/var/cache/specjit
else
	CACHE_DIR=${XDG_CACHE_HOME:-$HOME/.cache}/specjit
fi

say() {
	printf '==> %s\n' "$*" >&2
}

die() {
	printf '%s: %s\n' "${0##*/}" "$*" >&2
	exit 1
}

# Print the comment at the head of the running script.
usage() {
	sed -n '2,/^$/s/^# \?//p' "$0"
}

# Given the script's arguments, print its usage and exit if any of them asks for that.
help_if_asked() {
	local argument
	for argument; do
		case $argument in -h | --help) usage && exit ;; esac
	done
}

as_root() {
	if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

is_installed() {
	[[ $(dpkg-query --show --showformat='${db:Status-Status}' "$1" 2>/dev/null) == installed ]]
}

# Install those of the named Debian packages that are missing, and upgrade none of the others:
# upgrading a server restarts its clusters.
need_packages() {
	local package missing=()
	if ! command -v dpkg-query >/dev/null; then
		say "This is not Debian; assuming that the equivalents of these are installed: $*"
		return
	fi
	for package; do
		is_installed "$package" || missing+=("$package")
	done
	((${#missing[@]})) || return 0

	say "Installing Debian packages: ${missing[*]}"
	update_package_lists "${missing[*]}"
	(
		# Debian's server package would otherwise create and start a cluster named "main".
		if [[ " ${missing[*]} " =~ \ postgresql-[0-9]+\  ]]; then
			override=/etc/postgresql-common/createcluster.d/specjit.conf
			trap 'as_root rm -f "$override"' EXIT
			echo 'create_main_cluster = false' | as_root install -D -m 644 /dev/stdin "$override"
		fi
		as_root env DEBIAN_FRONTEND=noninteractive NEEDRESTART_SUSPEND=1 \
			apt-get install --yes --quiet --no-install-recommends \
			--option DPkg::Lock::Timeout=120 "${missing[@]}" >&2
	)
}

# The argument, if any, is the major version of LLVM.
# shellcheck disable=SC2120
need_build_packages() {
	local llvm=${1:-$DEFAULT_LLVM}
	need_packages cmake ninja-build g++ "clang-$llvm" "llvm-$llvm-dev" "llvm-$llvm-tools" \
		"lld-$llvm" "liblld-$llvm-dev" "libclang-rt-$llvm-dev" libxxhash-dev libzstd-dev zlib1g-dev
}

# Install what the tests need, and have pytest share the test files among the processors.
prepare_for_tests() {
	local parallel=''
	need_packages ccache python3-pytest python3-pytest-xdist python3-psycopg qemu-user
	if "$ROOT/tests/python" -c 'import xdist' 2>/dev/null; then
		parallel="--numprocesses=$(nproc) --maxprocesses=8 --dist=loadfile"
	fi
	export PYTEST_ADDOPTS="$parallel ${PYTEST_ADDOPTS-}"
}

check_llvm_major() {
	[[ $1 =~ ^(19|[2-9][0-9])$ ]] || die "--llvm needs a major version from 19 on, not '$1'"
}

check_server_major() {
	[[ $1 == 1[5-8] ]] || die "--server needs a major version from 15 to 18, not '$1'"
}

# The argument names what is wanted, for a user who cannot become root.
update_package_lists() {
	((EUID == 0)) || command -v sudo >/dev/null ||
		die "sudo is missing; as root, run: apt-get install $1"
	as_root apt-get update --quiet >&2
}

# The newest supported server that Debian's packages have installed, if any.
installed_major() {
	local major
	for major in 18 17 16 15; do
		if [[ -x /usr/lib/postgresql/$major/bin/postgres ]]; then
			echo "$major"
			return
		fi
	done
}

# Print the local server's pg_config, installing the distribution's server if there is none.
local_pg_config() {
	local major
	if ! command -v dpkg-query >/dev/null; then
		command -v pg_config || die "pg_config is not on PATH; name it with --pg-config"
		return
	fi
	major=$(installed_major)
	if [[ -z $major ]]; then
		say "No PostgreSQL 15-18 is installed; looking up the distribution's"
		update_package_lists "postgresql postgresql-server-dev-all"
		major=$(apt-cache depends postgresql | sed -n 's/.*Depends: postgresql-\([0-9]\+\)$/\1/p')
		[[ $major == 1[5-8] ]] ||
			die "the distribution has no PostgreSQL 15-18; name one with --pg-config"
	fi
	need_packages "postgresql-$major" "postgresql-server-dev-$major"
	echo "/usr/lib/postgresql/$major/bin/pg_config"
}

# Print the pg_config of conda-forge's build of a version, such as 18 or 18.0, or fail if it cannot
# be had.
conda_pg_config() {
	local prefix=$CACHE_DIR/postgresql-$1
	if [[ ! -e $prefix/.complete ]]; then
		if ! command -v micromamba >/dev/null; then
			say "micromamba, which fetches PostgreSQL $1, is not on PATH"
			return 1
		fi
		say "Installing PostgreSQL $1 from conda-forge into $prefix"
		rm -rf "$prefix"
		(umask 022 && micromamba create --yes --quiet --prefix "$prefix" \
			--override-channels --channel conda-forge "postgresql=$1" >&2) || return 1
		touch "$prefix/.complete"
	fi
	echo "$prefix/bin/pg_config"
}

# Print the pg_config of a major version: the local server's if it is that, or else conda-forge's.
latest_pg_config() {
	if [[ $(installed_major) == "$1" ]]; then
		local_pg_config
	else
		conda_pg_config "$1" || die "PostgreSQL $1 cannot be had"
	fi
}

major_of() {
	local version
	version=$("$1" --version) || die "cannot run $1; --pg-config takes the path of a pg_config"
	[[ $version =~ ^PostgreSQL\ ([0-9]+) ]] || die "$1 is not a pg_config: it says '$version'"
	echo "${BASH_REMATCH[1]}"
}

# Replace this shell with a module of bench/ or scripts/lib/.
exec_python_module() {
	PYTHONPATH=$ROOT:$ROOT/scripts/lib exec "$PYTHON" -P -m "$@"
}

# Replace this shell with a program of bench/, which checks its arguments before it installs anything.
exec_bench() {
	if ! "$PYTHON" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
		help_if_asked "$@"
		(die "$PYTHON must be Python 3.11 or later; on Debian, run: apt-get install python3") || exit 2
	fi
	PYTHONDONTWRITEBYTECODE=1 exec_python_module bench.launch "$@"
}
