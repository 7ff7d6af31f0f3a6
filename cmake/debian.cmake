# `cpack` makes two Debian packages: lacuna, the program, and liblacuna-dev, the library.
set(CPACK_GENERATOR DEB)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PACKAGE_CONTACT "The Lacuna maintainers" CACHE STRING "The packages' maintainer")
set(CPACK_STRIP_FILES ON)
set(CPACK_COMPONENTS_ALL program library)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)

set(CPACK_DEBIAN_PROGRAM_PACKAGE_NAME lacuna)
set(CPACK_DEBIAN_PROGRAM_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PROGRAM_DESCRIPTION "The program that trains, scores and applies them.")
set(CPACK_DEBIAN_PROGRAM_PACKAGE_SHLIBDEPS ON)
if(with_mpi) # it is loaded only under mpirun
  set(CPACK_DEBIAN_PROGRAM_PACKAGE_SUGGESTS openmpi-bin)
endif()

# What lacuna-config.cmake looks for. oneDNN's own package asks for OpenCL.
set(needs pkg-config libdnnl-dev ocl-icd-opencl-dev libtbb-dev libeigen3-dev libhwy-dev libfmt-dev
          libyaml-cpp-dev zlib1g-dev libzip-dev libxxhash-dev)
if(with_rdkit)
  list(APPEND needs librdkit-dev)
endif()
set(CPACK_DEBIAN_LIBRARY_PACKAGE_NAME liblacuna-dev)
set(CPACK_DEBIAN_LIBRARY_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_LIBRARY_DESCRIPTION "The C++ library, with its headers and CMake package.")
list(JOIN needs ", " CPACK_DEBIAN_LIBRARY_PACKAGE_DEPENDS)

include(CPack)
