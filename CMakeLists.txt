cmake_minimum_required(VERSION 3.25)

option(INGOT_BUILD_COMPILER "Build more than the runtime, which needs no LLVM" ON)

# The compiler's sources need Clang, and pip sets CXX to whatever built Python.
if(INGOT_BUILD_COMPILER AND NOT CMAKE_CXX_COMPILER)
  find_program(CMAKE_C_COMPILER clang-22 REQUIRED)
  find_program(CMAKE_CXX_COMPILER clang++-22 REQUIRED)
endif()
project(Ingot VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "A compiler of tensor graphs to fused kernels for CPUs and NVIDIA GPUs")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

option(INGOT_BUILD_TESTS "Build the tests and benchmarks" ${INGOT_BUILD_COMPILER})
option(INGOT_BUILD_PYTHON "Build the Python package, with the nanobind and NumPy of Python_EXECUTABLE" OFF)

include(cmake/toolchain.cmake)
include(cmake/cuda.cmake)
include(cmake/library.cmake)

# Each folder may use only the ones before it; see docs/architecture.md.
add_subdirectory(runtime)
if(INGOT_BUILD_COMPILER)
  include(cmake/mlir.cmake)
  foreach(folder dialects expanders passes codegen compiler tools)
    add_subdirectory(${folder})
  endforeach()
endif()

if(INGOT_BUILD_PYTHON)
  add_subdirectory(python)
endif()
if(NOT SKBUILD)
  include(cmake/install.cmake)
endif()

if(INGOT_BUILD_TESTS)
  enable_testing()
  add_subdirectory(test)
  add_subdirectory(benchmarks)
  # For the linter. The tests build them against an installed Ingot.
  add_subdirectory(examples/embedding EXCLUDE_FROM_ALL)
endif()
