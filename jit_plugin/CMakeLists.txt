file(GLOB_RECURSE product CONFIGURE_DEPENDS
  *.c *.cpp *.h *.def ${PROJECT_SOURCE_DIR}/ir_templates/*)
add_custom_command(OUTPUT build_id.c
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=build_id.c -DVERSION=${PROJECT_VERSION}
    "-DSALT=${PG_VERSION} ${LLVM_VERSION}" "-DFILES=${product};${PG_INCLUDEDIR_SERVER}/pg_config.h"
    -P ${PROJECT_SOURCE_DIR}/scripts/lib/cmake/BuildId.cmake
  DEPENDS ${product} ${PG_INCLUDEDIR_SERVER}/pg_config.h
  COMMENT "Hashing the sources" VERBATIM)

file(GLOB sources CONFIGURE_DEPENDS spec/*.c)
add_library(spec STATIC ${sources} build_id.c)
target_include_directories(spec SYSTEM PRIVATE ${XXHASH_INCLUDEDIR})

file(GLOB sources CONFIGURE_DEPENDS
  base/*.c cache/*.c lower/*.c lower/functions/*.c owned/*.c owned/*/*.c
  pipeline/*.c pipeline/*/*.c provider/*.c provider/*/*.c sites/*.c
  ${PROJECT_SOURCE_DIR}/ir_templates/runtime/*.c ${PROJECT_SOURCE_DIR}/ir_templates/server/*.c)
add_library(specjit MODULE ${sources} ${TEMPLATES_OBJECT})
add_dependencies(specjit templates)
set_source_files_properties(${TEMPLATES_OBJECT} PROPERTIES EXTERNAL_OBJECT ON GENERATED ON)
set_target_properties(specjit PROPERTIES PREFIX "")
target_compile_options(specjit PRIVATE ${PG_C_FLAGS} -fno-plt -fno-semantic-interposition)
target_link_libraries(specjit PRIVATE spec ${CMAKE_DL_LIBS})

file(GLOB sources CONFIGURE_DEPENDS cache/supervisor/*.c)
add_executable(specjit-supervise ${sources})
target_compile_definitions(specjit-supervise PRIVATE _GNU_SOURCE)
target_link_libraries(specjit-supervise PRIVATE spec)

file(GLOB sources CONFIGURE_DEPENDS compiler/*.cpp)
add_executable(specjit-compile ${sources} compiler/templates.S)
add_dependencies(specjit-compile templates)
set_source_files_properties(compiler/templates.S PROPERTIES
  COMPILE_DEFINITIONS TEMPLATES_BITCODE="${TEMPLATES_BITCODE}" OBJECT_DEPENDS ${TEMPLATES_BITCODE})
target_include_directories(specjit-compile SYSTEM PRIVATE ${LLVM_INCLUDEDIR})
# LLVM's headers make full debug information slow to build, and its time is spent inside libLLVM.
target_compile_options(specjit-compile PRIVATE
  $<$<COMPILE_LANGUAGE:CXX>:-fno-exceptions -fno-rtti -O1 -g1>)
target_link_libraries(specjit-compile PRIVATE
  spec ${LLVM_LIBDIR}/liblldELF.a ${LLVM_LIBDIR}/liblldCommon.a ${LLVM_LIBRARIES}
  ${ZLIB_LIBRARY} ${ZSTD_LIBRARY})
if(SPECJIT_STATIC_LLVM)
  # At a fixed address there is nothing to relocate, and lld links it several times faster than ld.
  target_link_options(specjit-compile PRIVATE
    -no-pie -static-libstdc++ -static-libgcc -Wl,--gc-sections -B${LLVM_BINDIR} -fuse-ld=lld)
endif()
set_target_properties(specjit-compile PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
