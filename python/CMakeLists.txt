# The package `ingot`. In a build tree it is usable from build/python.

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module NumPy)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir COMMAND_ERROR_IS_FATAL ANY
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

if(NOT INGOT_BUILD_COMPILER)
  # The bindings need no LLVM, so one installed compiler can serve the wheels of many Pythons.
  find_library(INGOT_LIBRARY ingot REQUIRED)
  add_library(ingot_shared SHARED IMPORTED)
  set_target_properties(ingot_shared PROPERTIES IMPORTED_LOCATION ${INGOT_LIBRARY})
endif()

set(package ${CMAKE_CURRENT_BINARY_DIR}/ingot)
file(GLOB entries CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/ingot ingot/*)
file(MAKE_DIRECTORY ${package})
foreach(entry IN LISTS entries)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/ingot/${entry} ${package}/${entry} SYMBOLIC)
endforeach()
# PyTorch finds its back ends among the entry points of installed packages.
set(metadata ${CMAKE_CURRENT_BINARY_DIR}/ingot-${PROJECT_VERSION}.dist-info)
file(WRITE ${metadata}/METADATA "Metadata-Version: 2.1\nName: ingot\nVersion: ${PROJECT_VERSION}\n")
file(WRITE ${metadata}/entry_points.txt "[torch_dynamo_backends]\ningot = ingot.torch:backend\n")

# ingot_python_module(NAME SOURCES ... USES ...)
function(ingot_python_module name)
  cmake_parse_arguments(ARG "" "" "SOURCES;USES" ${ARGN})
  nanobind_add_module(${name} NOMINSIZE NB_SUPPRESS_WARNINGS NB_DOMAIN ingot ${ARG_SOURCES})
  ingot_expose_folder(${name} PRIVATE python)
  target_link_libraries(${name} PRIVATE ${ARG_USES})
  # With an RPATH, unlike a RUNPATH, the loader also searches Python's own. Conda's Python then gets
  # conda's libstdc++, which a PyTorch that is imported later needs.
  target_link_options(${name} PRIVATE LINKER:--exclude-libs,ALL LINKER:--disable-new-dtags)
  set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package} INSTALL_RPATH $ORIGIN)
endfunction()

ingot_python_module(_runtime
  SOURCES binding/argument.cc binding/array.cc binding/model.cc binding/output_pool.cc
          binding/runtime_module.cc binding/torch_model.cc
  USES ingot_c_api ingot_runtime Python::NumPy)
ingot_python_module(_compiler SOURCES binding/compiler_module.cc USES ingot_c_api ingot_shared)
ingot_expose_folder(_compiler PRIVATE compiler)

if(SKBUILD)
  # The wheel's `ingot` program, which shares the library's LLVM.
  add_executable(ingot_thin ${PROJECT_SOURCE_DIR}/tools/ingot.cc)
  ingot_expose_folder(ingot_thin PRIVATE tools)
  target_link_libraries(ingot_thin PRIVATE ingot_shared)
  set_target_properties(ingot_thin PROPERTIES OUTPUT_NAME _program INSTALL_RPATH $ORIGIN)
  add_custom_target(wheel_contents DEPENDS _runtime _compiler ingot_thin)
  install(TARGETS _runtime _compiler ingot_thin ingot_c_api DESTINATION ingot COMPONENT wheel)
  if(INGOT_BUILD_COMPILER)
    install(TARGETS ingot_shared DESTINATION ingot COMPONENT wheel)
  else()
    set(soname libingot.so.${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
    cmake_path(REPLACE_FILENAME INGOT_LIBRARY libingot.so.${PROJECT_VERSION} OUTPUT_VARIABLE file)
    install(PROGRAMS ${file} DESTINATION ingot RENAME ${soname} COMPONENT wheel)
  endif()
  install(FILES _ingot_command.py DESTINATION . COMPONENT wheel)
endif()
