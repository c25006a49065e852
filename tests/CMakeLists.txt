# Registers the tests "unit", "ir" and "query". Building and installing do not need their tools, so a
# missing one makes only its test fail, with the name of the package.

file(GLOB sources CONFIGURE_DEPENDS unit/*.c)
add_executable(unit-tests ${sources})
target_link_libraries(unit-tests PRIVATE spec)
add_test(NAME unit COMMAND unit-tests)

# A server's module, which a query test loads from the build directory.
add_library(veiled MODULE modules/veiled.c)
set_target_properties(veiled PROPERTIES PREFIX "" C_VISIBILITY_PRESET default)
target_compile_options(veiled PRIVATE ${PG_C_FLAGS})

set(python ${CMAKE_CURRENT_SOURCE_DIR}/python)

find_program(SPECJIT_LIT NAMES lit.py lit llvm-lit
  HINTS ${LLVM_BINDIR}/../build/utils/lit ${LLVM_BINDIR} DOC "LLVM's test runner")
if(SPECJIT_LIT AND EXISTS ${LLVM_BINDIR}/FileCheck)
  add_test(NAME ir COMMAND ${python} ${SPECJIT_LIT} --verbose
    -Dllvm_bindir=${LLVM_BINDIR} ${CMAKE_CURRENT_SOURCE_DIR}/ir)
else()
  string(CONCAT advice "lit or FileCheck was not found. On Debian and Ubuntu, install "
    "llvm-${LLVM_MAJOR}-tools, and run cmake again.")
  message(STATUS "The ir test cannot run: ${advice}")
  add_test(NAME ir COMMAND sh -c "echo '${advice}' && false")
endif()

add_test(NAME query
  COMMAND ${python} -m pytest -o cache_dir=${CMAKE_CURRENT_BINARY_DIR}/pytest tests/query
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})

set_property(TEST ir query PROPERTY ENVIRONMENT
  SPECJIT_BUILD_DIR=${PROJECT_BINARY_DIR} PG_CONFIG=${PG_CONFIG}
  PYTHONPATH=${PROJECT_SOURCE_DIR}/scripts/lib PYTHONDONTWRITEBYTECODE=1)

add_subdirectory(fuzz)
if(SPECJIT_SANITIZE)
  add_subdirectory(sanitize)
endif()
