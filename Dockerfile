# The official postgres image, with specjit installed, and turned on in each cluster that it creates.
#
#   docker build --pull --build-arg PG_MAJOR=18 --tag specjit:18 .

ARG PG_MAJOR=18

FROM postgres:${PG_MAJOR}-trixie AS build

# The image sets PG_MAJOR and PG_VERSION. The headers must not be newer than its server.
RUN apt-get update && \
    apt-get install --yes --no-install-recommends \
        make cmake g++ clang-19 llvm-19-dev lld-19 liblld-19-dev libxxhash-dev libzstd-dev \
        zlib1g-dev dpkg-dev file "postgresql-server-dev-$PG_MAJOR=$PG_VERSION"

WORKDIR /usr/src/specjit
COPY . .
RUN make -j"$(nproc)" PG_CONFIG="/usr/lib/postgresql/$PG_MAJOR/bin/pg_config" \
        CMAKE_FLAGS=-DSPECJIT_STATIC_LLVM=ON && \
    cpack --config build/make/CPackConfig.cmake -G DEB -B /packages

FROM postgres:${PG_MAJOR}-trixie

# Mounted, so that the package itself is in no layer.
RUN --mount=type=bind,from=build,source=/packages,target=/packages \
    dpkg --install /packages/*.deb && \
    specjit-compile --version

# initdb copies this file. Options on the command line would instead override a cluster's own
# shared_preload_libraries, and be lost to anyone who gives the container a command.
RUN sample=/usr/share/postgresql/postgresql.conf.sample && \
    sed -Ei -e "s/^#?(jit) = \S+/\1 = on/" \
        -e "s/^#?(jit_provider|shared_preload_libraries) = \S+/\1 = 'specjit'/" "$sample" && \
    test "$(grep -Ec "^(jit = on|\w+ = 'specjit')" "$sample")" = 3
