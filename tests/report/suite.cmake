add_dependencies(report_tests lacuna_cli lacuna_simulate)
target_compile_definitions(report_tests PRIVATE
  LACUNA_CLI="$<TARGET_FILE:lacuna_cli>" LACUNA_SIMULATE="$<TARGET_FILE:lacuna_simulate>")
target_sources(report_tests PRIVATE train/allocation_counter.cpp)
target_link_libraries(report_tests PRIVATE ${CMAKE_DL_LIBS})
