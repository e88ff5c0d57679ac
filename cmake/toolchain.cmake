# Warnings, ccache and linker settings shared by every target.

add_compile_options(-Wall -Wextra -Wno-unused-parameter -Wno-missing-field-initializers
                    -ffunction-sections -fdata-sections -ffp-contract=off)
# For programs too, so that one precompiled header serves every target.
add_compile_options(-fPIC)
# The compile cache tells builds apart by their IDs.
add_link_options(-Wl,--gc-sections -Wl,--as-needed -Wl,--build-id=sha1)
if(INGOT_BUILD_COMPILER)
  add_link_options(-fuse-ld=lld)
endif()

find_program(INGOT_CCACHE ccache)
if(INGOT_CCACHE)
  # ccache keeps precompiled headers only when they hold no time stamp.
  set(CMAKE_CXX_COMPILER_LAUNCHER env
      CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime
      ${INGOT_CCACHE})
  add_compile_options("$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")
endif()

find_package(Threads REQUIRED)
