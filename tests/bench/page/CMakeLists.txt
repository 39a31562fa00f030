add_executable(page_bench page_bench.cpp)
target_link_libraries(page_bench PRIVATE
  nestprof_test_support benchmark::benchmark_main nlohmann_json::nlohmann_json)
set_target_properties(page_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bench)
add_dependencies(page_bench nestprof)
