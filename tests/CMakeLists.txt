# Registers the tests "unit", "ir" and "query". Building and installing do not need their tools, so a
# missing one makes its test fail, with the name of the package.

function(add_unrunnable_test name what package)
  set(text "${what} was not found. On Debian and Ubuntu, install ${package}, then run cmake again.")
  message(STATUS "The ${name} test cannot run: ${text}")
  add_test(NAME ${name} COMMAND sh -c "echo \"$0\"; exit 1" ${text})
endfunction()

# The first python3 on PATH is often a virtual environment that lacks the distribution's packages.
function(find_test_python result)
  string(REPLACE ":" ";" directories "/usr/bin:$ENV{PATH}")
  list(TRANSFORM directories APPEND /python3 OUTPUT_VARIABLE candidates)
  foreach(python IN LISTS SPECJIT_PYTHON candidates)
    execute_process(COMMAND ${python} -c "import psycopg, pytest; from typing import Self"
      RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
    if(NOT failed)
      set(${result} ${python} PARENT_SCOPE)
      return()
    endif()
  endforeach()
endfunction()

file(GLOB sources CONFIGURE_DEPENDS unit/*.c)
add_executable(unit-tests ${sources})
target_link_libraries(unit-tests PRIVATE spec)
add_test(NAME unit COMMAND unit-tests)

set(SPECJIT_PYTHON "" CACHE FILEPATH "The Python to try first for the tests")
find_test_python(python)
find_file(SPECJIT_LIT NAMES lit.py lit llvm-lit NAMES_PER_DIR
  HINTS ${LLVM_BINDIR}/../build/utils/lit ${LLVM_BINDIR} DOC "LLVM's test runner")

if(NOT python)
  foreach(name ir query)
    add_unrunnable_test(${name} "Python 3.11 or later with pytest and psycopg"
      "python3-pytest and python3-psycopg")
  endforeach()
  return()
endif()

if(SPECJIT_LIT AND EXISTS ${LLVM_BINDIR}/FileCheck)
  add_test(NAME ir COMMAND ${python} ${SPECJIT_LIT} --verbose
    -Dllvm_bindir=${LLVM_BINDIR} ${CMAKE_CURRENT_SOURCE_DIR}/ir)
else()
  add_unrunnable_test(ir "lit or FileCheck" llvm-${LLVM_MAJOR}-tools)
endif()

add_test(NAME query COMMAND ${python} -m pytest -o cache_dir=${CMAKE_CURRENT_BINARY_DIR}/pytest
  tests/query WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})

set_property(TEST ir query PROPERTY ENVIRONMENT
  SPECJIT_BUILD_DIR=${PROJECT_BINARY_DIR} PG_CONFIG=${PG_CONFIG}
  PYTHONPATH=${PROJECT_SOURCE_DIR}/scripts PYTHONDONTWRITEBYTECODE=1)
