# What `cmake --install` and CPack deliver. The wheel's own list is in python/CMakeLists.txt.

include(CMakePackageConfigHelpers)

install(TARGETS ingot ingot-opt)
install(TARGETS ingot_c_api ingot_shared EXPORT IngotTargets)
install(TARGETS ingot_mlir_archive EXPORT IngotMlirTargets)
install(DIRECTORY runtime/include/ compiler/include/ passes/include/ DESTINATION include)
install(FILES LICENSE DESTINATION share/doc/ingot RENAME copyright)

write_basic_package_version_file(IngotConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/IngotConfig.cmake ${PROJECT_BINARY_DIR}/IngotConfigVersion.cmake
        DESTINATION lib/cmake/Ingot)
foreach(targets IngotTargets IngotMlirTargets)
  install(EXPORT ${targets} NAMESPACE Ingot:: DESTINATION lib/cmake/Ingot)
endforeach()

function(ingot_pkg_config name summary libraries)
  configure_file(cmake/library.pc.in ${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION lib/pkgconfig)
endfunction()
ingot_pkg_config(ingot-runtime "Runs compiled tensor graphs" "-lingot_runtime")
ingot_pkg_config(ingot "Compiles and runs tensor graphs" "-lingot -lingot_runtime")

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME ingot)
set(CPACK_PACKAGE_CONTACT "The Ingot project")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_COMPRESSION_TYPE zstd)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS libmlir-22-dev)
include(CPack)
