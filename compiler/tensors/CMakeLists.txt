ingot_library(ingot_tensors
  SOURCES folder.cc npy.cc npy_header.cc random.cc
  USES ingot_runtime)
