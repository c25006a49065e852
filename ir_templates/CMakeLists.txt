# Compiles the templates to one bitcode file, with the server's own headers.
file(GLOB sources CONFIGURE_DEPENDS *.c operators/*.c values/*.c)

set(clang ${LLVM_BINDIR}/clang)
if(CMAKE_CROSSCOMPILING)
  list(APPEND clang --target=${CMAKE_LIBRARY_ARCHITECTURE} --sysroot=${CMAKE_SYSROOT})
endif()

set(flags
  ${PG_C_FLAGS} -I${PROJECT_SOURCE_DIR} -std=gnu11 -O2 -fPIC -Wall ${TEMPLATE_SANITIZE_FLAGS}
  -fno-discard-value-names # so that optimised IR can still be read
  -fno-vectorize -fno-slp-vectorize -fno-unroll-loops # these hide values from later folding
  -fno-math-errno # so that rint is an instruction
  -fno-stack-protector) # a kernel links with no library

foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  set(bitcode ${CMAKE_CURRENT_BINARY_DIR}/${name}.bc)
  add_custom_command(OUTPUT ${bitcode}
    COMMAND ${clang} ${flags} -emit-llvm -MD -MF ${bitcode}.d -c ${source} -o ${bitcode}
    DEPENDS ${source} DEPFILE ${bitcode}.d VERBATIM)
  list(APPEND modules ${bitcode})
endforeach()

set(TEMPLATES_BITCODE ${CMAKE_CURRENT_BINARY_DIR}/templates.bc CACHE INTERNAL "")
add_custom_command(OUTPUT ${TEMPLATES_BITCODE}
  COMMAND ${LLVM_BINDIR}/llvm-link ${modules} -o ${TEMPLATES_BITCODE}
  DEPENDS ${modules} VERBATIM)

# The library has them as machine code too, under longer names, for quick kernels to call. A search's
# call back into their kernel, so they are always inlined.
list(FILTER modules EXCLUDE REGEX "/btree.bc$")
set(TEMPLATES_OBJECT ${CMAKE_CURRENT_BINARY_DIR}/templates.o CACHE INTERNAL "")
add_custom_command(OUTPUT ${TEMPLATES_OBJECT}
  COMMAND ${LLVM_BINDIR}/llvm-link ${modules} -o callable.bc
  COMMAND ${clang} -O2 -fPIC -c callable.bc -o plain.o
  COMMAND ${LLVM_BINDIR}/llvm-nm --defined-only --extern-only --just-symbol-name plain.o
    | sed "s/.*/& specjit_template_&/" > names.txt
  COMMAND ${LLVM_BINDIR}/llvm-objcopy --redefine-syms=names.txt plain.o ${TEMPLATES_OBJECT}
  DEPENDS ${TEMPLATES_BITCODE} VERBATIM)
add_custom_target(templates DEPENDS ${TEMPLATES_BITCODE} ${TEMPLATES_OBJECT})

# Never built. It puts the templates in compile_commands.json, for editors and clang-tidy.
add_library(templates_for_tools OBJECT EXCLUDE_FROM_ALL ${sources})
target_compile_options(templates_for_tools PRIVATE ${PG_C_FLAGS})
