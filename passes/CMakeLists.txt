foreach(folder expand simplify fusion)
  add_subdirectory(${folder})
endforeach()
