nestprof_test(part_test SOURCES reader_test.cpp writer_test.cpp ../sqlite_test.cpp
  LIBRARIES nestprof_part)
