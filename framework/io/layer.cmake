# Debian's fast_float is headers alone, with no CMake package.
find_path(FAST_FLOAT_INCLUDE_DIR fast_float/fast_float.h REQUIRED)
target_include_directories(${target} SYSTEM PRIVATE ${FAST_FLOAT_INCLUDE_DIR})
