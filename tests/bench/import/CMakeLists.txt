add_executable(import_bench import_bench.cpp)
target_link_libraries(import_bench PRIVATE nestprof_job benchmark::benchmark_main)
set_target_properties(import_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bench)
