# Declares Ingot's libraries, and enforces which folders each may include.

# Each folder is visible through its own include directory, which holds one link to it. A target
# that does not link a folder's library therefore cannot include its headers.
function(ingot_expose_folder target scope folder)
  set(root ${PROJECT_BINARY_DIR}/include/${folder})
  file(MAKE_DIRECTORY ${root})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${root}/${folder} SYMBOLIC)
  target_include_directories(${target} ${scope} ${root})
  if(EXISTS ${PROJECT_SOURCE_DIR}/${folder}/include)
    target_include_directories(${target} ${scope} ${PROJECT_SOURCE_DIR}/${folder}/include)
  endif()
endfunction()

# ingot_library(NAME [MLIR] SOURCES ... USES ...)
function(ingot_library name)
  cmake_parse_arguments(ARG "MLIR" "" "SOURCES;USES" ${ARGN})
  add_library(${name} STATIC ${ARG_SOURCES})
  file(RELATIVE_PATH path ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  string(REGEX MATCH "^[^/]+" folder ${path})
  ingot_expose_folder(${name} PUBLIC ${folder})
  target_link_libraries(${name} PUBLIC ${ARG_USES})
  if(ARG_MLIR)
    ingot_use_mlir(${name})
  endif()
endfunction()

# Makes TARGET libNAME.so, with the headers under FOLDER/include, and only the symbols that the
# exports.map beside it lists. It stays loaded, because its threads do.
function(ingot_shared_library target name folder soversion)
  set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} EXPORT_NAME ${folder}
                        LINK_DEPENDS ${exports})
  add_library(Ingot::${folder} ALIAS ${target})
  if(NOT SKBUILD)  # A wheel cannot hold links.
    set_target_properties(${target} PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${soversion})
  endif()
  target_link_options(${target} PRIVATE LINKER:--version-script=${exports},--no-undefined,-z,nodelete)
  target_include_directories(${target} PUBLIC
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/${folder}/include> $<INSTALL_INTERFACE:include>)
endfunction()

# ingot_test(NAME [MLIR] SOURCES ... USES ...): a GoogleTest program that CTest runs.
function(ingot_test name)
  cmake_parse_arguments(ARG "MLIR" "" "SOURCES;USES" ${ARGN})
  add_executable(${name} ${ARG_SOURCES})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test/bin)
  ingot_expose_folder(${name} PRIVATE test)
  target_link_libraries(${name} PRIVATE ${ARG_USES} GTest::gtest_main)
  if(ARG_MLIR)
    ingot_use_mlir(${name})
  endif()
  add_test(NAME ${name} COMMAND ${name})
endfunction()
