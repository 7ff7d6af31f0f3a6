# SMILES need RDKit. Debian's package has no CMake config, so its parts are found one by one.
option(LACUNA_WITH_RDKIT "Read SMILES through RDKit, if it is installed" ON)

set(rdkit_found ${LACUNA_WITH_RDKIT})
set(rdkit_libraries "")
if(LACUNA_WITH_RDKIT)
  find_path(RDKIT_INCLUDE_DIR GraphMol/RWMol.h PATH_SUFFIXES rdkit)
  find_path(RDKIT_BOOST_INCLUDE_DIR boost/graph/adjacency_list.hpp)
  foreach(part Fingerprints SmilesParse GraphMol DataStructs RDGeneral)
    find_library(RDKIT_${part}_LIBRARY RDKit${part})
    list(APPEND rdkit_libraries ${RDKIT_${part}_LIBRARY})
  endforeach()
  if("${RDKIT_INCLUDE_DIR};${RDKIT_BOOST_INCLUDE_DIR};${rdkit_libraries}" MATCHES "-NOTFOUND")
    set(rdkit_found OFF)
  endif()
endif()

if(rdkit_found)
  set(unused_source morgan_missing.cpp)
  target_include_directories(${target} SYSTEM PRIVATE
    ${RDKIT_INCLUDE_DIR} ${RDKIT_BOOST_INCLUDE_DIR})
  target_link_libraries(${target} PRIVATE ${rdkit_libraries})
else()
  set(unused_source morgan_rdkit.cpp)
  message(STATUS "Building without RDKit: SMILES columns will be refused")
endif()
set_source_files_properties(${CMAKE_CURRENT_LIST_DIR}/internal/${unused_source} PROPERTIES
  HEADER_FILE_ONLY ON)
set_source_files_properties(${CMAKE_CURRENT_LIST_DIR}/internal/morgan_rdkit.cpp PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON) # RDKit's headers define macros and global names
