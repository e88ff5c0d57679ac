ingot_library(ingot_timer SOURCES timer.cc)
ingot_library(ingot_tune MLIR SOURCES tuner.cc USES ingot_compiler ingot_tensors ingot_timer)
