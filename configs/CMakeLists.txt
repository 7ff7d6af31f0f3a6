add_executable(lacuna_simulate simulate_clinic.cpp)
lacuna_compile_options(lacuna_simulate)
target_link_libraries(lacuna_simulate PRIVATE lacuna::lacuna fmt::fmt)
set_target_properties(lacuna_simulate PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
