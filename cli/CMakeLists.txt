file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(lacuna_cli ${sources})
lacuna_compile_options(lacuna_cli)
# CLI11 is slow to optimise. At -O0 the linker would take these copies of the templates for all.
target_compile_options(lacuna_cli PRIVATE -O1)
target_compile_definitions(lacuna_cli PRIVATE LACUNA_VERSION="${PROJECT_VERSION}")
set_source_files_properties(version.cpp PROPERTIES
  COMPILE_DEFINITIONS "LACUNA_RDKIT=\"${with_rdkit}\";LACUNA_MPI=\"${with_mpi}\"")
target_link_libraries(lacuna_cli PRIVATE lacuna::lacuna CLI11::CLI11 fmt::fmt)
set_target_properties(lacuna_cli PROPERTIES
  OUTPUT_NAME lacuna RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
