# The library is built as a stack of layers, one a folder. A layer sees the headers of the layers
# declared before it and no others, so an include that points the wrong way does not compile.

set(lacuna_layers "")
# These let the loops of <lacuna/compute/simd.h> vectorise. They change no result.
set(lacuna_simd_options -fopenmp-simd -fno-math-errno -fno-trapping-math)

# Gives one of the project's own targets its language level, warnings and sanitizers.
function(lacuna_compile_options target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF POSITION_INDEPENDENT_CODE ON)
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers -fno-semantic-interposition
    $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict> # GCC 12 reports overlaps inside std::string
    $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage> # takes a unity build's sources for headers
    $<$<BOOL:${LACUNA_WERROR}>:-Werror>)
  target_compile_options(${target} PRIVATE ${lacuna_simd_options})
  if(LACUNA_SANITIZE)
    target_compile_options(${target} PRIVATE
      -fsanitize=${LACUNA_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
    target_link_options(${target} PUBLIC -fsanitize=${LACUNA_SANITIZE})
  endif()
endfunction()

# lacuna_layer(FOLDER [USES library...]) compiles FOLDER, whose headers read <lacuna/NAME/...>.
function(lacuna_layer folder)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" USES)
  cmake_path(GET folder FILENAME name)
  set(target lacuna_${name})
  set(include_root ${PROJECT_BINARY_DIR}/include/${name})
  file(MAKE_DIRECTORY ${include_root}/lacuna)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${include_root}/lacuna/${name} SYMBOLIC)

  file(GLOB_RECURSE sources CONFIGURE_DEPENDS
       ${PROJECT_SOURCE_DIR}/${folder}/*.cpp ${PROJECT_SOURCE_DIR}/${folder}/*.h)
  add_library(${target} OBJECT ${sources})
  set_target_properties(${target} PROPERTIES LINKER_LANGUAGE CXX)
  lacuna_compile_options(${target})
  target_include_directories(${target} PUBLIC ${include_root})
  target_link_libraries(${target} PUBLIC ${lacuna_layers} PRIVATE fmt::fmt ${arg_USES})
  # A layer with optional parts or generated files describes them itself.
  include(${PROJECT_SOURCE_DIR}/${folder}/layer.cmake OPTIONAL)
  set(lacuna_layers ${lacuna_layers} ${target} PARENT_SCOPE)
endfunction()

# Joins the layers into lacuna::lacuna, which passes on no flag but C++20. Those who write their own
# vector loops may link lacuna::simd too.
function(lacuna_library)
  add_library(lacuna STATIC)
  add_library(lacuna::lacuna ALIAS lacuna)
  lacuna_compile_options(lacuna)
  foreach(layer IN LISTS lacuna_layers)
    target_link_libraries(lacuna PUBLIC $<BUILD_INTERFACE:${layer}>)
    if(NOT PROJECT_IS_TOP_LEVEL) # another project's warnings are not for our headers
      set_property(TARGET lacuna APPEND PROPERTY INTERFACE_SYSTEM_INCLUDE_DIRECTORIES
                   $<BUILD_INTERFACE:$<TARGET_PROPERTY:${layer},INTERFACE_INCLUDE_DIRECTORIES>>)
    endif()
  endforeach()
  target_link_libraries(lacuna PUBLIC Eigen3::Eigen)
  if(PROJECT_IS_TOP_LEVEL)
    target_compile_definitions(lacuna INTERFACE $<BUILD_INTERFACE:EIGEN_DONT_PARALLELIZE>)
  endif()

  add_library(lacuna_simd INTERFACE)
  add_library(lacuna::simd ALIAS lacuna_simd)
  set_target_properties(lacuna_simd PROPERTIES EXPORT_NAME simd)
  target_compile_options(lacuna_simd INTERFACE ${lacuna_simd_options})
endfunction()

# Sets with_rdkit and with_mpi to whether the layers found those optional parts.
function(lacuna_optional_parts)
  set(with_rdkit no PARENT_SCOPE)
  set(with_mpi no PARENT_SCOPE)
  get_target_property(libraries lacuna_data LINK_LIBRARIES)
  if(libraries MATCHES RDKit)
    set(with_rdkit yes PARENT_SCOPE)
  endif()
  if(LACUNA_WITH_MPI AND OPEN_MPI_FOUND)
    set(with_mpi yes PARENT_SCOPE)
  endif()
endfunction()
