# Cross-builds the runtime into a program for qemu. The test that needs it asks for it.

set(cross_compile ${CMAKE_CXX_COMPILER} --target=aarch64-linux-gnu)
set(flags -std=c++20 -Wall -Werror -I${PROJECT_SOURCE_DIR} -I${CMAKE_CURRENT_SOURCE_DIR}/Inputs
          -DINGOT_HAS_CUDA=0 -DINGOT_HAS_CUDNN=0)

# Most of each file's time would go to the standard headers.
set(headers algorithm atomic chrono filesystem functional map memory mutex optional span string
            vector)
list(TRANSFORM headers REPLACE ".+" "#include <\\0>\n")
string(JOIN "" headers ${headers})
file(CONFIGURE OUTPUT standard.h CONTENT "${headers}")
add_custom_command(
  OUTPUT standard.pch DEPFILE standard.d
  COMMAND ${cross_compile} ${flags} -fpch-instantiate-templates -MD -MF standard.d -x c++-header
          ${CMAKE_CURRENT_BINARY_DIR}/standard.h -o standard.pch)

get_target_property(sources ingot_runtime SOURCES)
list(FILTER sources INCLUDE REGEX "\\.cc$")
list(FILTER sources EXCLUDE REGEX "(^|/)cuda/")
list(APPEND sources cuda/absent.cc ../compiler/tensors/folder.cc ../compiler/tensors/npy.cc
     ../compiler/tensors/npy_header.cc ../test/aarch64/runner.cc)
set(objects)
foreach(source IN LISTS sources)
  string(MAKE_C_IDENTIFIER ${source} name)
  cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${PROJECT_SOURCE_DIR}/runtime NORMALIZE)
  add_custom_command(
    OUTPUT ${name}.o DEPENDS standard.pch DEPFILE ${name}.d
    COMMAND ${cross_compile} ${flags} -include-pch standard.pch -MD -MF ${name}.d -c ${source}
            -o ${name}.o)
  list(APPEND objects ${name}.o)
endforeach()

# Static, because qemu would spend most of a small run on the dynamic loader.
add_custom_command(OUTPUT runner DEPENDS ${objects}
                   COMMAND ${cross_compile} -fuse-ld=lld -static -pthread ${objects} -o runner)
add_custom_target(aarch64_runner DEPENDS runner)

# Never built: it tells clang-tidy how to read the file.
add_library(aarch64_runner_on_host OBJECT EXCLUDE_FROM_ALL runner.cc)
target_link_libraries(aarch64_runner_on_host PRIVATE ingot_tensors)
