add_executable(advice_bench advice_bench.cpp)
target_link_libraries(advice_bench PRIVATE nestprof_job benchmark::benchmark)
set_target_properties(advice_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bench)
