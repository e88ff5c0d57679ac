# Finds MLIR and LLVM 22, and links them statically.

find_package(MLIR REQUIRED CONFIG HINTS /usr/lib/llvm-22/lib/cmake/mlir)
if(NOT LLVM_VERSION_MAJOR EQUAL 22)
  message(FATAL_ERROR "Ingot needs MLIR and LLVM 22, found ${LLVM_PACKAGE_VERSION}")
endif()

# Packaged MLIR archives name the shared libLLVM, which takes longer to load than Ingot takes to
# compile a graph. Point them at the static components instead.
get_property(mlir_libraries GLOBAL PROPERTY MLIR_ALL_LIBS)
foreach(library IN LISTS mlir_libraries)
  get_target_property(uses ${library} INTERFACE_LINK_LIBRARIES)
  if(uses)
    list(TRANSFORM uses REPLACE "^LLVM$" "LLVMSupport")
    set_target_properties(${library} PROPERTIES INTERFACE_LINK_LIBRARIES "${uses}")
  endif()
endforeach()

# Ingot never calls Z3, so it does not ask for its development package.
get_target_property(uses LLVMSupport INTERFACE_LINK_LIBRARIES)
list(FILTER uses EXCLUDE REGEX "libz3")
# Nor should a wheel need a library that some systems lack.
list(TRANSFORM uses REPLACE "^zstd::libzstd_shared$" "zstd::libzstd_static")
set_target_properties(LLVMSupport PROPERTIES INTERFACE_LINK_LIBRARIES "${uses}")

add_library(ingot_mlir INTERFACE)
target_include_directories(ingot_mlir SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS}
                           ${PROJECT_BINARY_DIR}/generated)
target_link_libraries(ingot_mlir INTERFACE MLIRIR MLIRPass MLIRFuncDialect MLIRTransforms
                      LLVMCore LLVMRemarks)

# MLIR's core headers cost 8 s a file without these, and the gk dialect's 0.7 s. clang-tidy visits
# all of a precompiled header for each file, so the emitters' large dialects stay out of the one
# that the rest use.
foreach(target ingot_pch ingot_gk_pch ingot_codegen_pch)
  add_library(${target} OBJECT ${PROJECT_SOURCE_DIR}/cmake/pch.cc)
  target_link_libraries(${target} PRIVATE ingot_mlir)
  target_precompile_headers(${target} PRIVATE ${PROJECT_SOURCE_DIR}/cmake/pch.h)
endforeach()
foreach(target ingot_gk_pch ingot_codegen_pch)
  ingot_expose_folder(${target} PRIVATE dialects)
  add_dependencies(${target} ingot_dialect)
  target_precompile_headers(${target} PRIVATE <dialects/gk.h>)
endforeach()
target_precompile_headers(ingot_codegen_pch PRIVATE ${PROJECT_SOURCE_DIR}/cmake/codegen_pch.h)

function(ingot_use_mlir target)
  target_link_libraries(${target} PUBLIC ingot_mlir)
  if(CMAKE_CURRENT_SOURCE_DIR MATCHES "/(codegen/[a-z]+|test/math)$")
    target_precompile_headers(${target} REUSE_FROM ingot_codegen_pch)
  elseif(target STREQUAL ingot_dialect)
    target_precompile_headers(${target} REUSE_FROM ingot_pch)
  else()
    target_precompile_headers(${target} REUSE_FROM ingot_gk_pch)
  endif()
endfunction()

# Runs mlir-tblgen on SOURCE once for each OUTPUT=FLAG pair, before anything in TARGET compiles.
function(ingot_tablegen target source)
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  file(GLOB definitions CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/*.td)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/generated/${folder})
  list(TRANSFORM MLIR_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE includes)
  foreach(pair IN LISTS ARGN)
    string(REGEX MATCH "^([^=]+)=(.+)$" _ ${pair})
    set(output ${PROJECT_BINARY_DIR}/generated/${folder}/${CMAKE_MATCH_1})
    add_custom_command(
      OUTPUT ${output} DEPENDS ${definitions}
      COMMAND ${LLVM_TOOLS_BINARY_DIR}/mlir-tblgen ${CMAKE_MATCH_2} ${includes}
              -I${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/${source}
              --write-if-changed -o ${output})
    target_sources(${target} PRIVATE ${output})
  endforeach()
endfunction()
