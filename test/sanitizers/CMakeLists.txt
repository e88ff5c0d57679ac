# The runtime, its C API and their tests once more under each sanitizer. Generated code is not
# instrumented: the random-graph test guards its buffers with unmapped pages instead.

set(sources)
foreach(target ingot_runtime ingot_c_api runtime_test c_api_test)
  get_target_property(folder ${target} SOURCE_DIR)
  get_target_property(files ${target} SOURCES)
  list(FILTER files EXCLUDE REGEX "^cuda/(cu|driver|module|queue|replays)")
  list(TRANSFORM files PREPEND ${folder}/)
  list(APPEND sources ${files})
endforeach()

function(ingot_sanitized_test name)
  ingot_test(${name} SOURCES ${sources} USES Ingot::compiler Threads::Threads ZLIB::ZLIB)
  ingot_expose_folder(${name} PRIVATE runtime)
  target_compile_definitions(${name} PRIVATE INGOT_VERSION="${PROJECT_VERSION}" INGOT_HAS_CUDA=0)
  target_compile_options(${name} PRIVATE ${ARGN} -O1 -UNDEBUG -gline-tables-only)
  target_link_options(${name} PRIVATE ${ARGN})
  target_precompile_headers(${name} PRIVATE <gtest/gtest.h> <algorithm> <filesystem> <thread>)
  set_target_properties(${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  # Some tests ask for more memory than there is, and some start threads in a forked child.
  set_tests_properties(${name} PROPERTIES ENVIRONMENT
    "ASAN_OPTIONS=allocator_may_return_null=1;TSAN_OPTIONS=allocator_may_return_null=1:die_after_fork=0")
endfunction()

find_package(ZLIB REQUIRED)
# The check of function types reads a mark before each function, which generated code lacks.
ingot_sanitized_test(runtime_address_test -fsanitize=address,undefined -fno-sanitize=function
                     -fno-sanitize-recover=all)
ingot_sanitized_test(runtime_thread_test -fsanitize=thread)
