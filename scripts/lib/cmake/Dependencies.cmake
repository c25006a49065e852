# Finds the server, LLVM and xxHash. Whatever is missing is named with its Debian package.

function(missing what package)
  message(FATAL_ERROR "${what} was not found. On Debian and Ubuntu, install ${package}.")
endfunction()

find_program(PG_CONFIG pg_config DOC "pg_config of the server to build for")
execute_process(COMMAND ${PG_CONFIG} --version
  OUTPUT_VARIABLE PG_VERSION OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
if(NOT PG_VERSION MATCHES "^PostgreSQL ([0-9]+)")
  missing("A working pg_config (-DPG_CONFIG=${PG_CONFIG})" "postgresql-server-dev-15, or that of your server's version")
endif()
set(PG_MAJOR ${CMAKE_MATCH_1})
if(PG_MAJOR LESS 15 OR PG_MAJOR GREATER 19)
  message(FATAL_ERROR "specjit supports PostgreSQL 15 to 19, but ${PG_CONFIG} is of ${PG_VERSION}.")
endif()
foreach(name includedir includedir-server pkglibdir sharedir bindir)
  string(MAKE_C_IDENTIFIER "PG_${name}" variable)
  string(TOUPPER ${variable} variable)
  execute_process(COMMAND ${PG_CONFIG} --${name}
    OUTPUT_VARIABLE ${variable} OUTPUT_STRIP_TRAILING_WHITESPACE)
endforeach()
if(NOT EXISTS ${PG_INCLUDEDIR_SERVER}/postgres.h)
  missing("${PG_INCLUDEDIR_SERVER}/postgres.h" postgresql-server-dev-${PG_MAJOR})
endif()

# A server that was built against an old glibc can ask for a header that newer ones have dropped.
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/fallback/xlocale.h CONTENT "#include <locale.h>\n")

# The server's code relies on the -f options, and its macros compare signed with unsigned. The other
# directories come last so that they supply only what the system lacks.
set(PG_C_FLAGS
  -D_GNU_SOURCE -isystem${PG_INCLUDEDIR_SERVER}
  -idirafter${PG_INCLUDEDIR} -idirafter${PROJECT_BINARY_DIR}/fallback
  -fno-strict-aliasing -fwrapv -ffp-contract=off -Wno-sign-compare)

set(SPECJIT_LLVM_VERSION 19 CACHE STRING "Major version of LLVM, clang and lld")
find_program(LLVM_CONFIG llvm-config-${SPECJIT_LLVM_VERSION} DOC "llvm-config of the LLVM to use")
execute_process(COMMAND ${LLVM_CONFIG} --version --includedir --libdir --bindir
  OUTPUT_VARIABLE answers OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET RESULT_VARIABLE failed)
if(failed)
  missing("LLVM ${SPECJIT_LLVM_VERSION} (-DLLVM_CONFIG=${LLVM_CONFIG})" llvm-${SPECJIT_LLVM_VERSION}-dev)
endif()
string(REPLACE "\n" ";" answers "${answers}")
list(POP_FRONT answers LLVM_VERSION LLVM_INCLUDEDIR LLVM_LIBDIR LLVM_BINDIR)
string(REGEX MATCH "^[0-9]+" LLVM_MAJOR ${LLVM_VERSION})
# A cross build runs this machine's LLVM, and links the target's.
if(CMAKE_CROSSCOMPILING)
  string(PREPEND LLVM_INCLUDEDIR "${CMAKE_SYSROOT}")
  string(PREPEND LLVM_LIBDIR "${CMAKE_SYSROOT}")
endif()

if(NOT EXISTS ${LLVM_INCLUDEDIR}/llvm/IR/Module.h)
  missing("The headers of LLVM ${LLVM_MAJOR}" llvm-${LLVM_MAJOR}-dev)
endif()
if(NOT EXISTS ${LLVM_LIBDIR}/liblldELF.a)
  missing("lld's library" liblld-${LLVM_MAJOR}-dev)
endif()
# Bitcode must come from the clang of the LLVM that reads it.
if(NOT EXISTS ${LLVM_BINDIR}/clang)
  missing("${LLVM_BINDIR}/clang" clang-${LLVM_MAJOR})
endif()
foreach(tool llvm-link llvm-nm llvm-objcopy)
  if(NOT EXISTS ${LLVM_BINDIR}/${tool})
    missing(${LLVM_BINDIR}/${tool} llvm-${LLVM_MAJOR})
  endif()
endforeach()

# Loading the shared library takes longer than a quick compile does.
if(EXISTS ${LLVM_LIBDIR}/libLLVMCore.a AND EXISTS ${LLVM_BINDIR}/ld.lld AND NOT SPECJIT_SANITIZE)
  set(can_be_static ON)
endif()
option(SPECJIT_STATIC_LLVM "Link LLVM into the compiler, which then starts sooner" ${can_be_static})
if(SPECJIT_STATIC_LLVM)
  set(components all-targets lto option passes)
  if(EXISTS ${LLVM_LIBDIR}/libLLVMDTLTO.a) # which lld 22 needs
    list(APPEND components dtlto)
  endif()
  execute_process(COMMAND ${LLVM_CONFIG} --link-static --libnames ${components}
    OUTPUT_VARIABLE names OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  if(NOT EXISTS ${LLVM_LIBDIR}/libLLVMCore.a OR NOT EXISTS ${LLVM_BINDIR}/ld.lld OR NOT names)
    missing("LLVM's static libraries, or ld.lld," "llvm-${LLVM_MAJOR}-dev and lld-${LLVM_MAJOR}")
  endif()
  separate_arguments(LLVM_LIBRARIES UNIX_COMMAND ${names})
  list(FILTER LLVM_LIBRARIES EXCLUDE REGEX Polly)
  list(TRANSFORM LLVM_LIBRARIES PREPEND ${LLVM_LIBDIR}/)
  message(STATUS "Linking LLVM ${LLVM_VERSION} statically")
else()
  if(NOT EXISTS ${LLVM_LIBDIR}/libLLVM.so)
    missing("LLVM's shared library" llvm-${LLVM_MAJOR}-dev)
  endif()
  message(STATUS "Linking LLVM ${LLVM_VERSION} dynamically; see SPECJIT_STATIC_LLVM")
  # Debian's LLVM_LIBDIR holds only a link, of the -dev package. With that directory on the run path,
  # dpkg-shlibdeps drops the dependency on LLVM, at random.
  file(REAL_PATH ${LLVM_LIBDIR}/libLLVM.so LLVM_LIBRARIES)
endif()

find_library(ZLIB_LIBRARY z)
if(NOT ZLIB_LIBRARY)
  missing("zlib, which lld needs," zlib1g-dev)
endif()
find_library(ZSTD_LIBRARY zstd)
if(NOT ZSTD_LIBRARY)
  missing("zstd, which lld needs," libzstd-dev)
endif()
find_path(XXHASH_INCLUDEDIR xxhash.h)
if(NOT XXHASH_INCLUDEDIR)
  missing(xxhash.h libxxhash-dev)
endif()
