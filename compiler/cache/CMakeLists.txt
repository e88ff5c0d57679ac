ingot_library(ingot_cache MLIR SOURCES cached_compile.cc key.cc store.cc USES ingot_tune)
