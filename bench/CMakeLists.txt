add_subdirectory(csv)

function(lacuna_benchmark name source)
  add_executable(${name} ${source})
  lacuna_compile_options(${name})
  target_link_libraries(${name} PRIVATE lacuna::lacuna ${ARGN})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endfunction()

lacuna_benchmark(bench_probe library/probe.cpp)

find_package(benchmark CONFIG QUIET)
if(benchmark_FOUND)
  lacuna_benchmark(bench_kernels library/kernels.cpp benchmark::benchmark)
endif()
