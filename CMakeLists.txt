cmake_minimum_required(VERSION 3.25)
project(Ingot VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

option(INGOT_BUILD_TESTS "Build the tests and benchmarks" ON)

include(cmake/toolchain.cmake)
include(cmake/mlir.cmake)
include(cmake/cuda.cmake)
include(cmake/library.cmake)

# Each folder may use only the ones before it; see docs/architecture.md.
foreach(folder runtime dialects expanders passes codegen compiler tools)
  add_subdirectory(${folder})
endforeach()

if(INGOT_BUILD_TESTS)
  enable_testing()
  add_subdirectory(test)
  add_subdirectory(benchmarks)
endif()
