nestprof_test(data_test
  SOURCES components_test.cpp directive_test.cpp directive_text_test.cpp findings_test.cpp
    naming_test.cpp temporaries_test.cpp topic_test.cpp
  LIBRARIES nestprof_tables nestprof_merge nestprof_job)
