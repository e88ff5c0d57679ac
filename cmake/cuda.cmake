# Finds the headers of the CUDA toolkit and of cuDNN. Without them Ingot still writes PTX and
# simulates it, but cannot run it.

option(INGOT_CUDA "Run on NVIDIA GPUs, if the CUDA toolkit is found" ON)

set(INGOT_HAS_CUDA OFF)
set(INGOT_HAS_CUDNN OFF)
if(INGOT_CUDA)
  find_package(CUDAToolkit 12.1 QUIET)
endif()
if(INGOT_CUDA AND CUDAToolkit_FOUND)
  find_path(INGOT_CUBLAS_INCLUDE_DIR cublasLt.h HINTS ${CUDAToolkit_INCLUDE_DIRS})
  find_path(INGOT_CUDNN_INCLUDE_DIR cudnn_graph.h HINTS ${CUDAToolkit_INCLUDE_DIRS})
  find_program(INGOT_PTXAS ptxas HINTS ${CUDAToolkit_BIN_DIR})
  add_library(ingot_cuda_headers INTERFACE)
  if(INGOT_CUBLAS_INCLUDE_DIR)
    set(INGOT_HAS_CUDA ON)
    target_include_directories(ingot_cuda_headers SYSTEM INTERFACE ${CUDAToolkit_INCLUDE_DIRS}
                               ${INGOT_CUBLAS_INCLUDE_DIR})
  endif()
  if(INGOT_HAS_CUDA AND INGOT_CUDNN_INCLUDE_DIR)
    set(INGOT_HAS_CUDNN ON)
    target_include_directories(ingot_cuda_headers SYSTEM INTERFACE ${INGOT_CUDNN_INCLUDE_DIR})
  endif()
endif()
message(STATUS "Ingot runs on CUDA: ${INGOT_HAS_CUDA}; convolutions with cuDNN: ${INGOT_HAS_CUDNN}")
