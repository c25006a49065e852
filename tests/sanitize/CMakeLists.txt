# Only in a sanitized build: a kernel reports each kind of fault, and nothing when there is none.
set(kernel ${CMAKE_CURRENT_BINARY_DIR}/canary.so)
add_custom_command(OUTPUT ${kernel}
  COMMAND specjit-compile ${CMAKE_CURRENT_SOURCE_DIR}/canary.spec -o ${kernel}
  DEPENDS specjit-compile canary.spec VERBATIM)
add_executable(canary canary.c ${kernel})
target_compile_options(canary PRIVATE ${PG_C_FLAGS})
target_link_options(canary PRIVATE -fsanitize=address,undefined)

foreach(fault none overrun misalign)
  add_test(NAME canary-${fault} COMMAND canary ${kernel} ${fault})
  set_property(TEST canary-${fault} PROPERTY ENVIRONMENT ASAN_OPTIONS= UBSAN_OPTIONS=)
endforeach()
set_property(TEST canary-none PROPERTY FAIL_REGULAR_EXPRESSION Sanitizer)
set_property(TEST canary-overrun PROPERTY PASS_REGULAR_EXPRESSION
  "AddressSanitizer: heap-buffer-overflow .* in specjit_qual")
set_property(TEST canary-misalign PROPERTY PASS_REGULAR_EXPRESSION
  "ir_templates/frame.c:[0-9:]+ runtime error: member access within misaligned address")
