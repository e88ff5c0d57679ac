foreach(folder expand simplify estimate fusion)
  add_subdirectory(${folder})
endforeach()
add_subdirectory(library)
