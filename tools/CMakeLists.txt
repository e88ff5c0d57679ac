find_package(CLI11 REQUIRED)

add_subdirectory(measure)
add_subdirectory(commands)

ingot_library(ingot_graph_files SOURCES graph_files.cc USES ingot_runtime)

ingot_library(ingot_command_line SOURCES command_line.cc USES ingot_commands CLI11::CLI11)
target_compile_definitions(ingot_command_line PRIVATE INGOT_VERSION="${PROJECT_VERSION}")

# libingot.so: the compiler's API, and the program that shares its LLVM in the wheel.
add_library(ingot_shared SHARED $<TARGET_OBJECTS:ingot_api> $<TARGET_OBJECTS:ingot_command_line>)
target_link_libraries(ingot_shared PRIVATE ingot_api ingot_command_line)
# Its structs grow between releases, so each has a name of its own.
ingot_shared_library(ingot_shared ingot compiler ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_compile_features(ingot_shared INTERFACE cxx_std_20)

add_executable(ingot ingot.cc)
target_link_libraries(ingot PRIVATE ingot_command_line)
# Relocating LLVM's tables would add 2 ms to each start, a tenth of a typical compilation.
target_link_options(ingot PRIVATE -no-pie)

add_executable(ingot-opt ingot_opt.cc)
target_link_libraries(ingot-opt PRIVATE ingot_host MLIROptLib)
ingot_use_mlir(ingot-opt)
