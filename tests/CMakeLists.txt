find_package(GTest CONFIG QUIET)
find_package(rapidcheck CONFIG QUIET)
if(NOT TARGET GTest::gmock OR NOT TARGET rapidcheck)
  message(NOTICE "Tests are left out: they need GoogleTest and RapidCheck, which scripts/test installs")
  return()
endif()
include(GoogleTest)

# Each folder that holds *_test.cpp files is one program, and the label of its tests.
file(GLOB test_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*_test.cpp)
list(TRANSFORM test_sources REPLACE "/.*" "" OUTPUT_VARIABLE suites)
list(REMOVE_DUPLICATES suites)

foreach(suite IN LISTS suites)
  file(GLOB sources CONFIGURE_DEPENDS ${suite}/*.cpp)
  add_executable(${suite}_tests ${sources})
  lacuna_compile_options(${suite}_tests)
  # Tests spend their time in the library, and optimising them costs more than it saves.
  target_compile_options(${suite}_tests PRIVATE -O0)
  target_include_directories(${suite}_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_compile_definitions(${suite}_tests PRIVATE
    LACUNA_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_libraries(${suite}_tests PRIVATE
    lacuna::lacuna fmt::fmt rapidcheck GTest::gmock GTest::gtest_main)
  include(${suite}/suite.cmake OPTIONAL)
  gtest_discover_tests(${suite}_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES
                       PROPERTIES LABELS ${suite})
endforeach()

# scripts/check-packaging builds this as a project of its own. Here it gets flags for clang-tidy.
add_executable(consumer EXCLUDE_FROM_ALL packaging/consumer/train.cpp)
target_link_libraries(consumer PRIVATE lacuna::lacuna)
