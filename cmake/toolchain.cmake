# Warnings, ccache and linker settings shared by every target.

add_compile_options(-Wall -Wextra -Wno-unused-parameter -Wno-missing-field-initializers
                    -ffunction-sections -fdata-sections -ffp-contract=off)
add_link_options(-fuse-ld=lld -Wl,--gc-sections -Wl,--as-needed)

find_program(INGOT_CCACHE ccache)
if(INGOT_CCACHE)
  # ccache keeps precompiled headers only when they hold no time stamp.
  set(CMAKE_CXX_COMPILER_LAUNCHER env
      CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime
      ${INGOT_CCACHE})
  add_compile_options("$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")
endif()

find_package(Threads REQUIRED)
