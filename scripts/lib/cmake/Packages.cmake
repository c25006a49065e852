# What cpack makes: a tarball to unpack in /, a .deb for one of Debian's servers, and an .rpm if
# rpmbuild is there.

set(CPACK_PACKAGE_NAME postgresql-${PG_MAJOR}-specjit)
set(CPACK_PACKAGE_VERSION ${PROJECT_VERSION})
set(CPACK_PACKAGE_CONTACT "the specjit authors" CACHE STRING "The maintainer of the packages")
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

# The PostgreSQL project's RPMs have one way of naming an extension, and the distributions' another.
if(PG_BINDIR STREQUAL /usr/pgsql-${PG_MAJOR}/bin)
  set(CPACK_RPM_PACKAGE_NAME specjit_${PG_MAJOR})
else()
  set(CPACK_RPM_PACKAGE_NAME postgresql${PG_MAJOR}-specjit)
endif()

# Only packages have the licences. Those of what is linked in go too. The arguments after the name
# are patterns for where the text may be: Debian's place, and then Fedora's.
set(rpm_licences /usr/share/licenses/${CPACK_RPM_PACKAGE_NAME})
function(package_licence name)
  file(GLOB found ${ARGN})
  if(NOT found)
    set(CPACK_SPECJIT_MISSING_LICENCES ${CPACK_SPECJIT_MISSING_LICENCES} ${name} PARENT_SCOPE)
    return()
  endif()
  list(GET found 0 file)
  file(REAL_PATH ${file} file)
  install(FILES ${file} RENAME ${name} DESTINATION /usr/share/doc/${CPACK_PACKAGE_NAME}
    COMPONENT licences EXCLUDE_FROM_ALL)
  install(FILES ${file} RENAME ${name} DESTINATION ${rpm_licences}
    COMPONENT rpm_licences EXCLUDE_FROM_ALL)
  set(CPACK_RPM_USER_FILELIST ${CPACK_RPM_USER_FILELIST} "%license ${rpm_licences}/${name}" PARENT_SCOPE)
endfunction()
package_licence(copyright ${PROJECT_SOURCE_DIR}/LICENSE)
package_licence(copyright.lld
  /usr/share/doc/liblld-${LLVM_MAJOR}-dev/copyright /usr/share/licenses/lld*/LICENSE.TXT)
if(SPECJIT_STATIC_LLVM)
  package_licence(copyright.llvm
    /usr/share/doc/llvm-${LLVM_MAJOR}-dev/copyright /usr/share/licenses/llvm*/LICENSE.TXT)
endif()
package_licence(copyright.xxhash
  /usr/share/doc/libxxhash-dev/copyright /usr/share/licenses/xxhash*/LICENSE)

# cpack reads this once for each kind of package.
set(CPACK_PROJECT_CONFIG_FILE ${PROJECT_BINARY_DIR}/Components.cmake)
configure_file(scripts/lib/cmake/Components.cmake.in ${CPACK_PROJECT_CONFIG_FILE} @ONLY)

# The compiler's symbols are mostly LLVM's. The library keeps its own, for profilers and core dumps.
configure_file(scripts/lib/cmake/Strip.cmake.in ${PROJECT_BINARY_DIR}/Strip.cmake @ONLY)
set(CPACK_PRE_BUILD_SCRIPTS ${PROJECT_BINARY_DIR}/Strip.cmake)

# An earlier minor release may lack a function or a field that these headers have.
string(REGEX MATCH "[0-9]+(\\.[0-9]+)?" built_against "${PG_VERSION}")

if(PG_BINDIR STREQUAL /usr/lib/postgresql/${PG_MAJOR}/bin)
  list(APPEND CPACK_GENERATOR DEB)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION database)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "postgresql-${PG_MAJOR} (>= ${built_against})")
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PRERM})
  set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
endif()

set(CPACK_RPM_FILE_NAME RPM-DEFAULT)
set(CPACK_RPM_PACKAGE_RELEASE_DIST ON)
set(CPACK_RPM_PACKAGE_DESCRIPTION ${CPACK_PACKAGE_DESCRIPTION})
set(CPACK_RPM_PACKAGE_VENDOR ${CPACK_PACKAGE_CONTACT})
set(CPACK_RPM_PACKAGE_GROUP Applications/Databases)
set(CPACK_RPM_PACKAGE_LICENSE "PostgreSQL AND Apache-2.0 WITH LLVM-exception AND BSD-2-Clause")
set(CPACK_RPM_PACKAGE_AUTOPROV no)
set(CPACK_PACKAGE_RELOCATABLE OFF)
set(CPACK_RPM_PRE_UNINSTALL_SCRIPT_FILE ${PRERM})

# A server anywhere else is in no package that can be named, so nothing is required of it.
if(PG_BINDIR STREQUAL /usr/pgsql-${PG_MAJOR}/bin)
  set(CPACK_RPM_PACKAGE_REQUIRES "postgresql${PG_MAJOR}-server >= ${built_against}")
elseif(PG_BINDIR STREQUAL /usr/bin)
  math(EXPR next_major "${PG_MAJOR} + 1")
  set(CPACK_RPM_PACKAGE_REQUIRES
    "postgresql-server >= ${built_against}, postgresql-server < ${next_major}")
endif()

# rpmbuild would strip the library, and add links under /usr/lib/.build-id.
set(CPACK_RPM_SPEC_INSTALL_POST /bin/true)
set(CPACK_RPM_SPEC_MORE_DEFINE "%define _build_id_links none\n%define debug_package %{nil}")

# cpack takes a file with an absolute destination for configuration, unless it is listed. It also
# claims each directory above a file, but the only one that is ours is that of the licences.
set(CPACK_RPM_EXCLUDE_FROM_AUTO_FILELIST /usr /usr/share /usr/share/licenses)
foreach(path IN LISTS installed)
  list(APPEND CPACK_RPM_USER_FILELIST "%attr(-,root,root) ${path}")
  cmake_path(GET path PARENT_PATH path)
  while(NOT path STREQUAL /)
    list(APPEND CPACK_RPM_EXCLUDE_FROM_AUTO_FILELIST ${path})
    cmake_path(GET path PARENT_PATH path)
  endwhile()
endforeach()

find_program(RPMBUILD_EXECUTABLE rpmbuild DOC "If it is found, cpack makes an .rpm too")
if(RPMBUILD_EXECUTABLE)
  list(APPEND CPACK_GENERATOR RPM)
endif()

include(CPack)
