nestprof_test(activity_test SOURCES activity_test.cpp
  LIBRARIES nestprof_tables nestprof_merge nestprof_test_job)
