# Another project, which takes Lacuna from a git URL, a folder or an installed prefix.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)
enable_testing()

if(LACUNA_URL)
  include(FetchContent)
  FetchContent_Declare(lacuna GIT_REPOSITORY ${LACUNA_URL} GIT_TAG main)
  FetchContent_MakeAvailable(lacuna)
elseif(LACUNA_FOLDER)
  add_subdirectory(${LACUNA_FOLDER} lacuna)
else()
  find_package(lacuna 0.1 REQUIRED)
endif()

add_executable(train train.cpp)
target_compile_options(train PRIVATE -Wall -Wconversion -Werror)
target_link_libraries(train PRIVATE lacuna::lacuna)
