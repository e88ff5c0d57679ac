ingot_library(ingot_kernel MLIR
  SOURCES access.cc attention.cc borders.cc form.cc grid.cc holding.cc launch.cc offset_cache.cc product.cc
          schedule.cc space.cc stencil.cc sweeps.cc tables.cc tracer.cc transposition.cc variants.cc
  USES ingot_dialect)
