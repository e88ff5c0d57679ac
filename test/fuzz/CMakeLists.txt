# libFuzzer programs for the parsers. `make fuzz` builds them with instrumented libraries.

add_custom_target(fuzzers)

function(ingot_fuzzer name library)
  add_executable(${name} EXCLUDE_FROM_ALL ${name}.cc)
  ingot_expose_folder(${name} PRIVATE test)
  target_link_libraries(${name} PRIVATE ${library} ZLIB::ZLIB)
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  if(library STREQUAL ingot_import)
    target_precompile_headers(${name} REUSE_FROM ingot_pch)
  endif()
  add_dependencies(fuzzers ${name})
endfunction()

find_package(ZLIB REQUIRED)
ingot_fuzzer(fuzz_artifact ingot_runtime)
ingot_fuzzer(fuzz_json ingot_import)
ingot_fuzzer(fuzz_npy ingot_tensors)
ingot_fuzzer(fuzz_onnx ingot_import)
