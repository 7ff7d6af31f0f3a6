# Each file is a program that checks its own result: `ctest -L example` runs them all.
file(GLOB examples CONFIGURE_DEPENDS *.cpp)
add_custom_target(examples)

foreach(source IN LISTS examples)
  cmake_path(GET source STEM name)
  add_executable(example_${name} ${source})
  set_target_properties(example_${name} PROPERTIES OUTPUT_NAME ${name})
  lacuna_compile_options(example_${name})
  target_link_libraries(example_${name} PRIVATE lacuna::lacuna)
  add_dependencies(examples example_${name})
  add_test(NAME example.${name} COMMAND example_${name})
  set_tests_properties(example.${name} PROPERTIES LABELS example)
endforeach()
