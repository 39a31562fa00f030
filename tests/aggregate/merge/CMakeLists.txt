nestprof_library(nestprof_test_job SOURCES job.cpp PUBLIC nestprof_test_support nestprof_part)

nestprof_test(merge_test SOURCES categories_test.cpp merge_test.cpp phases_test.cpp spread_test.cpp
  LIBRARIES nestprof_merge nestprof_test_job)
