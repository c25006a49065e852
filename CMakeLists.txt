cmake_minimum_required(VERSION 3.20)
if(CMAKE_SOURCE_DIR STREQUAL CMAKE_BINARY_DIR)
  message(FATAL_ERROR "This would overwrite the Makefile. Run make, or cmake -B build.")
endif()
project(specjit VERSION 1.1 LANGUAGES C CXX ASM)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)

# The library finds the two programs beside itself, in the build tree as when installed.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

include(scripts/lib/cmake/Dependencies.cmake)
include(scripts/lib/cmake/Sanitizers.cmake)

add_compile_options(-Wall -Wextra -Wno-unused-parameter)
include_directories(${PROJECT_SOURCE_DIR})

add_subdirectory(ir_templates)
add_subdirectory(jit_plugin)
include(scripts/lib/cmake/Install.cmake)
include(scripts/lib/cmake/Packages.cmake)

include(CTest)
if(BUILD_TESTING)
  add_subdirectory(tests)

  # Never built. It puts the sources that need special builds in compile_commands.json, for clang-tidy.
  file(GLOB sources CONFIGURE_DEPENDS tests/fuzz/*.c tests/sanitize/*.c)
  add_library(tests_for_tools OBJECT EXCLUDE_FROM_ALL ${sources})
  target_compile_options(tests_for_tools PRIVATE ${PG_C_FLAGS})
endif()
