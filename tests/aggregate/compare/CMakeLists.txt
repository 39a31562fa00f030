nestprof_test(compare_test
  SOURCES estimate_test.cpp hosts_test.cpp judge_test.cpp match_test.cpp steps_test.cpp
  LIBRARIES nestprof_tables)
