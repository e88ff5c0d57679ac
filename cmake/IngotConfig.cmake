# find_package(Ingot) gives Ingot::runtime and Ingot::compiler, which need no LLVM.
# The component `mlir` adds Ingot::mlir, for a project that links MLIR 22 itself.

include(${CMAKE_CURRENT_LIST_DIR}/IngotTargets.cmake)

if("mlir" IN_LIST Ingot_FIND_COMPONENTS)
  include(CMakeFindDependencyMacro)
  find_dependency(MLIR CONFIG HINTS /usr/lib/llvm-22/lib/cmake/mlir)
  if(NOT LLVM_VERSION_MAJOR EQUAL 22)
    set(Ingot_FOUND FALSE)
    set(Ingot_NOT_FOUND_MESSAGE "Ingot::mlir needs MLIR 22, found ${LLVM_PACKAGE_VERSION}")
    return()
  endif()
  include(${CMAKE_CURRENT_LIST_DIR}/IngotMlirTargets.cmake)
endif()
