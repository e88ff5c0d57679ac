foreach(folder expand simplify estimate fusion library host)
  add_subdirectory(${folder})
endforeach()
