foreach(folder expand simplify estimate layout shard attention weights fusion library host)
  add_subdirectory(${folder})
endforeach()
