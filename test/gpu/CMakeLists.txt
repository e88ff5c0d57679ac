ingot_test(simulator_test SOURCES library_call_test.cc simulator_test.cc USES ingot_runtime)

# The runtime's own calls of the loader go to stand-ins for the driver and the libraries.
if(INGOT_HAS_CUDNN)
  ingot_test(driver_test MLIR
    SOURCES driver_test.cc fake_driver.cc fake_libraries.cc
    USES ingot_check ingot_cuda_headers)
  target_link_options(driver_test PRIVATE -Wl,--wrap=dlopen,--wrap=dlsym)
  set_target_properties(driver_test PROPERTIES BUILD_RPATH ${CUDAToolkit_LIBRARY_DIR})
endif()
