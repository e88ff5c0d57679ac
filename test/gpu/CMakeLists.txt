ingot_test(simulator_test SOURCES library_call_test.cc simulator_test.cc USES ingot_runtime)

# The runtime's own calls of the loader go to stand-ins for the driver and the libraries.
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS CXX)
if(INGOT_HAS_CUDNN AND INGOT_HAS_CUSOLVER AND INGOT_HAS_NCCL AND MPI_FOUND)
  ingot_test(driver_test MLIR
    SOURCES driver_test.cc fake_attention.cc fake_driver.cc fake_libraries.cc fake_nccl.cc
            fake_solver.cc vendor_test.cc
    USES ingot_check ingot_cuda_headers ${MPI_CXX_LIBRARIES})
  target_include_directories(driver_test SYSTEM PRIVATE ${MPI_CXX_INCLUDE_DIRS})
  target_compile_definitions(driver_test PRIVATE INGOT_DRIVER_STUB="${CUDA_cuda_driver_LIBRARY}")
  target_link_options(driver_test PRIVATE -Wl,--wrap=dlopen,--wrap=dlsym)
  set_target_properties(driver_test PROPERTIES BUILD_RPATH ${CUDAToolkit_LIBRARY_DIR})
endif()
