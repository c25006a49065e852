# -DSPECJIT_SANITIZE=ON puts the library, the unit tests and every kernel under AddressSanitizer and
# UndefinedBehaviorSanitizer. Such a library loads only into a server that has clang's runtime
# preloaded, as scripts/sanitize arranges. The compiler and its supervisor stay as they are, because
# ASan's shadow memory does not fit in their RLIMIT_DATA.
option(SPECJIT_SANITIZE "Instrument the library and the kernels, for scripts/sanitize" OFF)

# Signed overflow is defined under the server's -fwrapv, and the templates rely on that.
set(SANITIZE_UNDEFINED -fsanitize=undefined -fno-sanitize=signed-integer-overflow)

if(NOT SPECJIT_SANITIZE)
  return()
endif()
if(NOT CMAKE_C_COMPILER_ID STREQUAL Clang OR NOT CMAKE_C_COMPILER_VERSION MATCHES "^${LLVM_MAJOR}\\.")
  message(FATAL_ERROR "The library and the kernels must share one runtime, so SPECJIT_SANITIZE needs "
    "-DCMAKE_C_COMPILER=${LLVM_BINDIR}/clang.")
endif()

# UBSan's checks come from clang, so they go into the bitcode. ASan's come from a pass, which the
# compiler runs on each finished kernel and so covers the emitter's own loads and stores as well.
set(TEMPLATE_SANITIZE_FLAGS ${SANITIZE_UNDEFINED})

function(instrument_targets)
  set(flags -fsanitize=address ${SANITIZE_UNDEFINED} -fno-omit-frame-pointer)
  set_property(SOURCE jit_plugin/compiler/Toolchain.cpp TARGET_DIRECTORY specjit-compile
    APPEND PROPERTY COMPILE_DEFINITIONS SPECJIT_SANITIZE)

  # Objects take precedence over the plain archive, which the two programs go on using.
  file(GLOB sources CONFIGURE_DEPENDS jit_plugin/spec/*.c)
  add_library(spec-instrumented OBJECT ${sources})
  target_include_directories(spec-instrumented SYSTEM PRIVATE ${XXHASH_INCLUDEDIR})
  target_compile_options(spec-instrumented PUBLIC ${flags})
  target_link_libraries(specjit PRIVATE spec-instrumented)
  if(BUILD_TESTING)
    target_link_libraries(unit-tests PRIVATE spec-instrumented)
    target_link_options(unit-tests PRIVATE ${flags})
  endif()
endfunction()
cmake_language(DEFER CALL instrument_targets)
