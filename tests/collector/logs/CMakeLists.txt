nestprof_test(logs_test SOURCES civl_test.cpp line_reader_test.cpp LIBRARIES nestprof_logs)
