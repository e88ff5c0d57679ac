# libingot_runtime.so
add_library(ingot_c_api SHARED calls.cc errors.cc loaded_model.cc signature.cc)
target_compile_definitions(ingot_c_api PRIVATE INGOT_VERSION="${PROJECT_VERSION}")
target_link_libraries(ingot_c_api PRIVATE ingot_runtime)
ingot_shared_library(ingot_c_api ingot_runtime runtime 0)
