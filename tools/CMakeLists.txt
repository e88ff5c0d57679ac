find_package(CLI11 REQUIRED)

add_subdirectory(measure)
add_subdirectory(commands)

ingot_library(ingot_graph_files SOURCES graph_files.cc USES ingot_runtime)

add_executable(ingot ingot.cc)
target_compile_definitions(ingot PRIVATE INGOT_VERSION="${PROJECT_VERSION}")
target_link_libraries(ingot PRIVATE ingot_commands CLI11::CLI11)
# Relocating LLVM's tables would add 2 ms to each start, a tenth of a typical compilation.
target_link_options(ingot PRIVATE -no-pie)

add_executable(ingot-opt ingot_opt.cc)
target_link_libraries(ingot-opt PRIVATE ingot_expand ingot_fusion ingot_library_calls ingot_simplify MLIROptLib)
ingot_use_mlir(ingot-opt)
