ingot_test(runtime_test
  SOURCES artifact_test.cc file_test.cc model_test.cc overlap_test.cc plans.cc processors_test.cc
          sizes_test.cc strided_copy_test.cc task_table_test.cc tensor_test.cc thread_pool_test.cc
          vectors_test.cc
  USES ingot_runtime)

ingot_test(tensors_test
  SOURCES folder_test.cc npy_test.cc plans.cc random_test.cc
  USES ingot_tensors)
