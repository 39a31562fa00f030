nestprof_test(e2e_test
  SOURCES accuracy_test.cpp bad_input_test.cpp job.cpp run_test.cpp slurm_test.cpp
  LIBRARIES nlohmann_json::nlohmann_json
  NEEDS nestprof nestprof_test_programs)
