set_source_files_properties(${CMAKE_CURRENT_LIST_DIR}/kernels.cpp PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON) # it includes itself, once for each instruction set
