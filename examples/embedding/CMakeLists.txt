# Programs that embed an installed Ingot. See docs/install.md.
cmake_minimum_required(VERSION 3.25)
project(IngotExamples LANGUAGES C CXX)

if(PROJECT_IS_TOP_LEVEL)
  find_package(Ingot REQUIRED)
else()
  add_subdirectory(mlir_project)
endif()

add_executable(run_artifact run_artifact.c)
target_link_libraries(run_artifact PRIVATE Ingot::runtime)

foreach(name accumulate_gradient new_composite)
  add_executable(${name} ${name}.cc)
  target_link_libraries(${name} PRIVATE Ingot::compiler Ingot::runtime)
endforeach()
