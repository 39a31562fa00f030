nestprof_test(survival_test SOURCES binaries_test.cpp doctor_test.cpp deaths_test.cpp
  LIBRARIES nestprof_job NEEDS nestprof_test_programs)
