foreach(folder expand simplify estimate layout attention weights fusion library host)
  add_subdirectory(${folder})
endforeach()
