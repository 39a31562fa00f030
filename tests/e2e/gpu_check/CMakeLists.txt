add_subdirectory(${PROJECT_SOURCE_DIR}/tests/gpu ${PROJECT_BINARY_DIR}/tests/gpu)

nestprof_test(gpu_check_test
  SOURCES gpu_check_test.cpp judges_test.cpp
  LIBRARIES nestprof_job
  NEEDS gpu_check_programs cuda_driver_double)
