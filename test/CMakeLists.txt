find_package(GTest REQUIRED)

foreach(folder runtime math dialects passes estimate compiler interpreter random measure gpu)
  add_subdirectory(${folder})
endforeach()
add_subdirectory(aarch64)

configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
add_test(NAME lit COMMAND ${LLVM_TOOLS_BINARY_DIR}/lit --succinct --verbose
                          ${CMAKE_CURRENT_BINARY_DIR})
