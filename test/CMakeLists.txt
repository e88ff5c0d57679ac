find_package(GTest REQUIRED)

foreach(folder runtime math dialects interpreter codegen random)
  add_subdirectory(${folder})
endforeach()
