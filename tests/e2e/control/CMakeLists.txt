nestprof_test(control_test SOURCES control_test.cpp LIBRARIES nestprof_job
  NEEDS nestprof_test_programs)
