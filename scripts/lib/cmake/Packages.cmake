# What cpack makes: a tarball to unpack in /, and for one of Debian's servers a .deb too.

set(CPACK_PACKAGE_NAME postgresql-${PG_MAJOR}-specjit)
set(CPACK_PACKAGE_VERSION ${PROJECT_VERSION})
set(CPACK_PACKAGE_CONTACT "the specjit authors" CACHE STRING "The maintainer of the .deb")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "JIT provider for PostgreSQL ${PG_MAJOR}")
set(CPACK_PACKAGE_DESCRIPTION
"specjit compiles scans, expressions, aggregates, joins, sorts, B-tree searches
and COPY output, specialised to a table's layout. LLVM runs in a separate
process, and the whole cluster shares the results.

Installing it changes no cluster. To turn it on, set jit_provider = 'specjit'.")
set(CPACK_PACKAGE_FILE_NAME
  ${CPACK_PACKAGE_NAME}-${PROJECT_VERSION}-llvm${LLVM_MAJOR}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_GENERATOR TGZ)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_VERBATIM_VARIABLES ON)

# The server's directories are absolute.
set(CPACK_SET_DESTDIR ON)
set(CPACK_INSTALL_PREFIX /)
set(CPACK_INCLUDE_TOPLEVEL_DIRECTORY OFF)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS ${CMAKE_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS})

# Only packages have the licences. Those of what is linked in go too.
set(CPACK_INSTALL_CMAKE_PROJECTS
  ${PROJECT_BINARY_DIR} specjit Unspecified / ${PROJECT_BINARY_DIR} specjit licences /)
function(package_licence file name)
  if(EXISTS ${file})
    install(FILES ${file} RENAME ${name} DESTINATION /usr/share/doc/${CPACK_PACKAGE_NAME}
      COMPONENT licences EXCLUDE_FROM_ALL)
  endif()
endfunction()
package_licence(${PROJECT_SOURCE_DIR}/LICENSE copyright)
package_licence(/usr/share/doc/liblld-${LLVM_MAJOR}-dev/copyright copyright.lld)
if(SPECJIT_STATIC_LLVM)
  package_licence(/usr/share/doc/llvm-${LLVM_MAJOR}-dev/copyright copyright.llvm)
endif()
package_licence(/usr/share/doc/libxxhash-dev/copyright copyright.xxhash)

# The compiler's symbols are mostly LLVM's. The library keeps its own, for profilers and core dumps.
configure_file(scripts/lib/cmake/Strip.cmake.in ${PROJECT_BINARY_DIR}/Strip.cmake @ONLY)
set(CPACK_PRE_BUILD_SCRIPTS ${PROJECT_BINARY_DIR}/Strip.cmake)

if(PG_BINDIR STREQUAL /usr/lib/postgresql/${PG_MAJOR}/bin)
  list(APPEND CPACK_GENERATOR DEB)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION database)
  # An earlier minor release may lack a function or a field that these headers have.
  string(REGEX MATCH "[0-9]+(\\.[0-9]+)?" built_against "${PG_VERSION}")
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "postgresql-${PG_MAJOR} (>= ${built_against})")
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PRERM})
  set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
endif()

include(CPack)
