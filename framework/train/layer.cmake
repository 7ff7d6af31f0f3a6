# Training on several ranks needs Open MPI's headers. Its library is loaded only under mpirun.
option(LACUNA_WITH_MPI "Train across machines with Open MPI, if it is installed" ON)

set(folder ${CMAKE_CURRENT_LIST_DIR}/distributed)
if(LACUNA_WITH_MPI)
  pkg_check_modules(OPEN_MPI QUIET ompi-c)
endif()

if(LACUNA_WITH_MPI AND OPEN_MPI_FOUND)
  set(unused_source mpi_missing.cpp)
  list(TRANSFORM OPEN_MPI_INCLUDE_DIRS PREPEND -isystem OUTPUT_VARIABLE mpi_includes)
  set_source_files_properties(${folder}/mpi_open.cpp PROPERTIES
    COMPILE_OPTIONS "${mpi_includes}"
    COMPILE_DEFINITIONS "OMPI_SKIP_MPICXX;LACUNA_MPI_DIRECTORY=\"${OPEN_MPI_LIBDIR}\"")
  target_link_libraries(${target} PRIVATE ${CMAKE_DL_LIBS})
else()
  set(unused_source mpi_open.cpp)
  message(STATUS "Building without MPI: training under mpirun will be refused")
endif()
set_source_files_properties(${folder}/${unused_source} PROPERTIES HEADER_FILE_ONLY ON)
