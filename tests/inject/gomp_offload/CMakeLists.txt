# The present table is tested against the real libgomp, in tests/e2e/gomp_offload.
set(hooks ${PROJECT_SOURCE_DIR}/inject/gomp_offload)
nestprof_test(gomp_offload_test SOURCES
  call_frame_test.cpp map_kind_test.cpp range_map_test.cpp repeat_counter_test.cpp
  ${hooks}/call_frame.cpp ${hooks}/map_kind.cpp)
