target_link_libraries(compute_tests PRIVATE OpenMP::OpenMP_CXX)
# The loops of <lacuna/compute/simd.h> are compiled into the test, and are vectors only if optimised.
set_source_files_properties(${CMAKE_CURRENT_LIST_DIR}/vectors_test.cpp PROPERTIES
  COMPILE_OPTIONS -O2)
