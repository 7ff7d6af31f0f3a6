add_dependencies(experiment_tests lacuna_cli lacuna_simulate)
target_compile_definitions(experiment_tests PRIVATE
  LACUNA_CLI="$<TARGET_FILE:lacuna_cli>" LACUNA_SIMULATE="$<TARGET_FILE:lacuna_simulate>")
