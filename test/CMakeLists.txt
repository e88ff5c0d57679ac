find_package(GTest REQUIRED)

foreach(folder runtime math dialects passes estimate compiler interpreter random measure gpu aarch64 api
               sanitizers fuzz)
  add_subdirectory(${folder})
endforeach()

configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
add_test(NAME lit COMMAND ${LLVM_TOOLS_BINARY_DIR}/lit --succinct --verbose
                          ${CMAKE_CURRENT_BINARY_DIR})
set_tests_properties(lit PROPERTIES RUN_SERIAL ON)  # It fills every core itself.

# It builds a wheel and installs packages, so it needs the caller's whole environment, unlike lit.
if(INGOT_BUILD_PYTHON)
  add_test(NAME docs COMMAND ${Python_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/docs/run_snippets.py)
endif()
