cmake_minimum_required(VERSION 3.22)
project(lacuna VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Multi-task networks for data in which most labels are missing")

option(LACUNA_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(LACUNA_WERROR "Treat compiler warnings as errors" OFF)
set(LACUNA_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(cmake/dependencies.cmake)
include(cmake/layers.cmake)

# Each layer may include only those above it.
lacuna_layer(framework/core USES yaml-cpp nlohmann_json::nlohmann_json)
lacuna_layer(framework/compute USES DNNL::dnnl TBB::tbb hwy::hwy OpenMP::OpenMP_CXX)
lacuna_layer(framework/io USES ZLIB::ZLIB PkgConfig::libzip PkgConfig::xxhash)
lacuna_layer(framework/data USES PkgConfig::xxhash)
lacuna_layer(framework/graph)
lacuna_layer(framework/metrics)
lacuna_layer(framework/model)
lacuna_layer(framework/train)
lacuna_layer(framework/report)
lacuna_layer(framework/experiment)
lacuna_layer(losses)
lacuna_layer(heads)
lacuna_layer(trunks)
lacuna_layer(optim)
lacuna_layer(builtin)
lacuna_library()

add_subdirectory(cli)
if(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(configs)
  add_subdirectory(bench EXCLUDE_FROM_ALL)
endif()

if(LACUNA_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(examples)
endif()
