add_dependencies(cli_tests lacuna_cli lacuna_simulate)
target_compile_definitions(cli_tests PRIVATE
  LACUNA_CLI="$<TARGET_FILE:lacuna_cli>" LACUNA_SIMULATE="$<TARGET_FILE:lacuna_simulate>")
