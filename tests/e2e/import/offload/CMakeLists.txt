nestprof_test(import_offload_test
  SOURCES offload_test.cpp property_test.cpp
  LIBRARIES nestprof_job nestprof_logs)
