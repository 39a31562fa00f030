nestprof_test(releases_test SOURCES releases_test.cpp LIBRARIES nestprof_job)
