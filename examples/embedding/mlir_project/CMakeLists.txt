# A project with its own MLIR, which runs Ingot's passes among its own. See docs/cpp.md.
cmake_minimum_required(VERSION 3.25)
project(IngotInMlir LANGUAGES C CXX)

if(PROJECT_IS_TOP_LEVEL)
  find_package(Ingot REQUIRED COMPONENTS mlir)
endif()

add_executable(count_kernels count_kernels.cc)
target_compile_features(count_kernels PRIVATE cxx_std_17)
target_include_directories(count_kernels SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS})
target_link_libraries(count_kernels PRIVATE Ingot::mlir MLIRParser)
