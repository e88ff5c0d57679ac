find_package(ZLIB REQUIRED)

ingot_library(ingot_runtime
  SOURCES artifact.cc buffer.cc caches.cc code_image.cc cpu_features.cc file.cc frame.cc launch.cc model.cc
          overlap.cc processors.cc sizes.cc staging.cc strided_copy.cc task_table.cc tensor.cc
          steering.cc thread_pool.cc validate.cc wait_word.cc
          ranks/mpi.cc ranks/peers.cc
          routines/linear_algebra.cc routines/ordering.cc routines/routines.cc
          routines/sparse_product.cc routines/suppression.cc routines/vectors.cc
          gpu/block_simulator.cc gpu/fiber.cc gpu/host_routines.cc gpu/library_call.cc
          gpu/program.cc gpu/simulator.cc gpu/stream_state.cc cuda/absent.cc
  USES Threads::Threads ZLIB::ZLIB ${CMAKE_DL_LIBS})

# Only the toolkit's headers are used. Its libraries are opened by the plans that need them.
target_compile_definitions(ingot_runtime PRIVATE INGOT_HAS_CUDA=$<BOOL:${INGOT_HAS_CUDA}>
                           INGOT_HAS_CUDNN=$<BOOL:${INGOT_HAS_CUDNN}>
                           INGOT_HAS_CUSOLVER=$<BOOL:${INGOT_HAS_CUSOLVER}>
                           INGOT_HAS_NCCL=$<BOOL:${INGOT_HAS_NCCL}>)
if(INGOT_HAS_CUDA)
  target_link_libraries(ingot_runtime PRIVATE ingot_cuda_headers)
  target_sources(ingot_runtime PRIVATE cuda/cublas.cc cuda/driver.cc cuda/module.cc cuda/queue.cc
                 cuda/replays.cc)
endif()
if(INGOT_HAS_CUDNN)
  target_sources(ingot_runtime PRIVATE cuda/cudnn.cc cuda/cudnn_attention.cc)
endif()
if(INGOT_HAS_CUSOLVER)
  target_sources(ingot_runtime PRIVATE cuda/cusolver.cc)
endif()
if(INGOT_HAS_NCCL)
  target_sources(ingot_runtime PRIVATE cuda/nccl.cc)
endif()

add_subdirectory(api)
