# The targets that an extension is expected to have, for people and for "pgxn install". CMake does the
# work, in a tree of its own, beside those of scripts/build.
#
#   PG_CONFIG=PATH      the server to build for; by default, the first on PATH
#   CMAKE_FLAGS=TEXT    options for cmake, which docs/install.md lists
#   DESTDIR=DIR         stages the files under DIR
#
# The tree remembers the first two until "make clean", so "sudo make install" need not repeat them.

BUILD_DIR := build/make

cached_server = $(shell sed -n 's/^PG_CONFIG:[A-Z]*=//p' '$(BUILD_DIR)/CMakeCache.txt' 2>/dev/null)
wanted_server = $(or $(PG_CONFIG),$(cached_server),pg_config)
server = $(abspath $(or $(shell command -v '$(wanted_server)'),\
	$(error $(wanted_server) was not found. Name the server's pg_config with PG_CONFIG=PATH)))

.PHONY: all configure install uninstall package installcheck clean

# This orders only the targets here. CMake's makefiles still get the jobs of -j.
.NOTPARALLEL:

all: configure
	$(MAKE) --no-print-directory -C '$(BUILD_DIR)'

# Only if something has changed, so that "sudo make install" does not rewrite the tree as root.
configure:
	@test -e '$(BUILD_DIR)/Makefile' && test '$(server)' = '$(cached_server)' && \
		test $(words $(CMAKE_FLAGS)) = 0 || \
		cmake -S . -B '$(BUILD_DIR)' -G 'Unix Makefiles' -DPG_CONFIG='$(server)' \
			-DBUILD_TESTING=OFF $(CMAKE_FLAGS)

install: all
	cmake --install '$(BUILD_DIR)'

uninstall: configure
	$(MAKE) --no-print-directory -C '$(BUILD_DIR)' uninstall

# Configures again, to find an rpmbuild that was installed after the build.
package: all
	cmake '$(BUILD_DIR)'
	cpack --config '$(BUILD_DIR)/CPackConfig.cmake' -B build/packages

# Checks the running server that PGHOST, PGPORT, PGUSER and PGDATABASE name.
installcheck:
	"$$('$(server)' --bindir)/psql" --no-psqlrc --quiet --file=tests/query/tools/installcheck.sql

clean:
	rm -rf '$(BUILD_DIR)'
