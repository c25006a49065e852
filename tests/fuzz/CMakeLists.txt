# The libFuzzer targets, which scripts/fuzz runs at length and ctest briefly. Whatever compiles the
# product, these need clang, and they are built only on demand.
execute_process(
  COMMAND ${LLVM_BINDIR}/clang -print-file-name=libclang_rt.fuzzer-${CMAKE_SYSTEM_PROCESSOR}.a
  OUTPUT_VARIABLE runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
if(NOT IS_ABSOLUTE "${runtime}")
  message(STATUS "The fuzzers are left out. On Debian and Ubuntu, install "
    "libclang-rt-${LLVM_MAJOR}-dev, and run cmake again.")
  return()
endif()

file(GLOB_RECURSE headers *.h ${PROJECT_SOURCE_DIR}/ir_templates/*.h ${PROJECT_SOURCE_DIR}/ir_templates/*.def
  ${PROJECT_SOURCE_DIR}/jit_plugin/*.h ${PROJECT_SOURCE_DIR}/jit_plugin/*.def)
add_custom_target(fuzzers)

function(add_fuzzer name runs)
  set(program ${CMAKE_CURRENT_BINARY_DIR}/${name})
  add_custom_command(OUTPUT ${program}
    COMMAND ${LLVM_BINDIR}/clang ${PG_C_FLAGS} -I${PROJECT_SOURCE_DIR} -std=gnu11 -O1 -g -Wall
      -fsanitize=fuzzer,address ${SANITIZE_UNDEFINED} -fno-sanitize-recover=all
      fuzz.c ${name}.c ${ARGN} -o ${program}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    DEPENDS fuzz.c ${name}.c ${ARGN} ${headers} VERBATIM)
  add_custom_target(fuzz-${name} DEPENDS ${program})
  add_dependencies(fuzzers fuzz-${name})

  # With no directory for a corpus, a run starts from the seeds alone and writes only a failing input.
  add_test(NAME fuzz-${name} COMMAND ${program} -seed=1 -runs=${runs} -verbosity=0 ${options})
  set_property(TEST fuzz-${name} PROPERTY FIXTURES_REQUIRED fuzzers)
endfunction()

set(product ${PROJECT_SOURCE_DIR}/jit_plugin)
set(runtime ${PROJECT_SOURCE_DIR}/ir_templates/runtime)
add_fuzzer(numeric 20000 decimal.c ${runtime}/numeric.c ${runtime}/limbs.c)

file(GLOB seeds ${PROJECT_SOURCE_DIR}/tests/ir/spec/*.spec)
list(JOIN seeds , seeds)
set(options -seed_inputs=${seeds})
add_fuzzer(spec 50000
  ${product}/spec/check.c ${product}/spec/node.c ${product}/spec/parse.c ${product}/spec/print.c
  ${product}/spec/timing.c)

add_test(NAME fuzz-build COMMAND ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR} --target fuzzers)
set_property(TEST fuzz-build PROPERTY FIXTURES_SETUP fuzzers)
