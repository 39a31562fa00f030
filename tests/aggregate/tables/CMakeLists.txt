nestprof_test(tables_test
  SOURCES host_list_test.cpp notices_test.cpp statistics_test.cpp tables_test.cpp views_test.cpp
    wording_test.cpp
  LIBRARIES nestprof_tables nestprof_merge nestprof_test_job)
