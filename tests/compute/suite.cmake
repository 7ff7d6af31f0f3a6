target_link_libraries(compute_tests PRIVATE OpenMP::OpenMP_CXX)
# The loops of <lacuna/compute/simd.h> are compiled into the test, and are vectors only if optimised.
target_compile_options(compute_tests PRIVATE -O2)
