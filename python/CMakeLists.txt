# The extension module. pip builds this folder alone when $LACUNA_PREFIX names an installed Lacuna,
# and otherwise as a part of the whole project.
cmake_minimum_required(VERSION 3.22)
project(lacuna_python LANGUAGES C CXX)

if(NOT TARGET lacuna::lacuna)
  find_package(lacuna ${SKBUILD_PROJECT_VERSION} CONFIG REQUIRED
               PATHS $ENV{LACUNA_PREFIX} NO_DEFAULT_PATH)
endif()
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)

pybind11_add_module(_core NO_EXTRAS module.cpp)
# Nothing here is hot, and pybind11 is slow to optimise.
target_compile_options(_core PRIVATE -O0 -Wall -Wextra)
target_compile_definitions(_core PRIVATE LACUNA_VERSION="${lacuna_VERSION}")
target_link_libraries(_core PRIVATE lacuna::lacuna)
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  # Exports nothing that could clash with another extension's symbols.
  target_link_options(_core PRIVATE LINKER:--exclude-libs,ALL)
endif()
set_target_properties(_core PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS _core DESTINATION lacuna COMPONENT python)
