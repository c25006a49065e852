# Installs into the directories of the server that PG_CONFIG names, and adds the target "uninstall".

# The directories may be made for a package, so they must not depend on the builder's umask.
set(CMAKE_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

set(programs specjit-compile specjit-supervise)
install(TARGETS specjit ${programs} DESTINATION ${PG_PKGLIBDIR})

file(GLOB extension CONFIGURE_DEPENDS jit_plugin/provider/*.control jit_plugin/provider/*.sql)
install(FILES ${extension} DESTINATION ${PG_SHAREDIR}/extension)

# For people, beside psql.
cmake_path(RELATIVE_PATH PG_PKGLIBDIR BASE_DIRECTORY ${PG_BINDIR} OUTPUT_VARIABLE from_bindir)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/link)
file(CREATE_LINK ${from_bindir}/specjit-compile ${PROJECT_BINARY_DIR}/link/specjit-compile SYMBOLIC)
install(FILES ${PROJECT_BINARY_DIR}/link/specjit-compile DESTINATION ${PG_BINDIR})

# Not read from install_manifest.txt, so that a tree that is only configured can uninstall.
list(TRANSFORM programs PREPEND ${PG_PKGLIBDIR}/)
list(TRANSFORM extension REPLACE "^.*/" ${PG_SHAREDIR}/extension/)
set(installed ${PG_PKGLIBDIR}/specjit.so ${programs} ${extension} ${PG_BINDIR}/specjit-compile)

set(PRERM ${PROJECT_BINARY_DIR}/prerm)
configure_file(scripts/lib/cmake/prerm.in ${PRERM} @ONLY
  FILE_PERMISSIONS ${CMAKE_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS})
add_custom_target(uninstall
  COMMAND ${CMAKE_COMMAND} "-DFILES=${installed}" -DPRERM=${PRERM}
    -P ${PROJECT_SOURCE_DIR}/scripts/lib/cmake/Uninstall.cmake
  VERBATIM)
