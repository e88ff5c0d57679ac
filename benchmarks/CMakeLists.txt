ingot_library(ingot_corpus MLIR SOURCES corpus.cc
  USES ingot_compiler ingot_dialect ingot_graph_files ingot_import ingot_measure)

foreach(name bandwidth fusion prediction)
  add_executable(ingot-${name} ${name}.cc)
  target_link_libraries(ingot-${name} PRIVATE ingot_corpus)
  ingot_use_mlir(ingot-${name})
endforeach()

add_executable(ingot-embedding embedding.cc)
target_link_libraries(ingot-embedding PRIVATE Ingot::compiler Ingot::runtime)
