add_executable(scale_bench large_job.cpp scale_bench.cpp)
target_link_libraries(scale_bench PRIVATE
  nestprof_binary nestprof_job nestprof_part benchmark::benchmark_main)
set_target_properties(scale_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bench)
