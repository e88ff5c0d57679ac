# Finds the headers of the CUDA toolkit and of NVIDIA's libraries. Without them Ingot still writes
# PTX and simulates it, but cannot run it.

option(INGOT_CUDA "Run on NVIDIA GPUs, if the CUDA toolkit is found" ON)

# Sets INGOT_HAS_<NAME> if the toolkit, or a usual place, has the header.
function(ingot_find_cuda_header name header)
  set(INGOT_HAS_${name} OFF PARENT_SCOPE)
  if(NOT INGOT_HAS_CUDA)
    return()
  endif()
  find_path(INGOT_${name}_INCLUDE_DIR ${header} HINTS ${CUDAToolkit_INCLUDE_DIRS})
  if(INGOT_${name}_INCLUDE_DIR)
    set(INGOT_HAS_${name} ON PARENT_SCOPE)
    target_include_directories(ingot_cuda_headers SYSTEM INTERFACE ${INGOT_${name}_INCLUDE_DIR})
  endif()
endfunction()

set(INGOT_HAS_CUDA OFF)
if(INGOT_CUDA)
  find_package(CUDAToolkit 12.1 QUIET)
endif()
if(INGOT_CUDA AND CUDAToolkit_FOUND)
  find_program(INGOT_PTXAS ptxas HINTS ${CUDAToolkit_BIN_DIR})
  add_library(ingot_cuda_headers INTERFACE)
  target_include_directories(ingot_cuda_headers SYSTEM INTERFACE ${CUDAToolkit_INCLUDE_DIRS})
  set(INGOT_HAS_CUDA ON)
  ingot_find_cuda_header(CUBLAS cublasLt.h)
  set(INGOT_HAS_CUDA ${INGOT_HAS_CUBLAS})
endif()
ingot_find_cuda_header(CUDNN cudnn_graph.h)
ingot_find_cuda_header(CUSOLVER cusolverDn.h)
ingot_find_cuda_header(NCCL nccl.h)
message(STATUS "Ingot runs on CUDA: ${INGOT_HAS_CUDA}; with cuDNN: ${INGOT_HAS_CUDNN}; "
               "cuSOLVER: ${INGOT_HAS_CUSOLVER}; NCCL: ${INGOT_HAS_NCCL}")
