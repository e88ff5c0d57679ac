# What `cmake --install` and CPack deliver. The wheel's own list is in python/CMakeLists.txt.

include(CMakePackageConfigHelpers)

function(ingot_pkg_config name summary libraries)
  configure_file(cmake/library.pc.in ${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION lib/pkgconfig)
endfunction()

install(TARGETS ingot_c_api EXPORT IngotTargets)
install(DIRECTORY runtime/include/ DESTINATION include)
ingot_pkg_config(ingot-runtime "Runs compiled tensor graphs" "-lingot_runtime")

if(INGOT_BUILD_COMPILER)
  install(TARGETS ingot ingot-opt)
  install(TARGETS ingot_shared EXPORT IngotTargets)
  install(TARGETS ingot_mlir_archive EXPORT IngotMlirTargets)
  install(EXPORT IngotMlirTargets NAMESPACE Ingot:: DESTINATION lib/cmake/Ingot)
  install(DIRECTORY compiler/include/ passes/include/ DESTINATION include)
  ingot_pkg_config(ingot "Compiles and runs tensor graphs" "-lingot -lingot_runtime")
endif()

write_basic_package_version_file(IngotConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/IngotConfig.cmake ${PROJECT_BINARY_DIR}/IngotConfigVersion.cmake
        DESTINATION lib/cmake/Ingot)
install(EXPORT IngotTargets NAMESPACE Ingot:: DESTINATION lib/cmake/Ingot)
install(FILES LICENSE DESTINATION share/doc/ingot RENAME copyright)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME ingot)
set(CPACK_PACKAGE_CONTACT "The Ingot project")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_COMPRESSION_TYPE zstd)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libopenblas0 | liblapack3")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS libmlir-22-dev)
include(CPack)
