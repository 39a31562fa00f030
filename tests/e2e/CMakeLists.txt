nestprof_library(nestprof_job SOURCES job.cpp
  PUBLIC nestprof_test_support GTest::gmock PRIVATE nlohmann_json::nlohmann_json)
add_dependencies(nestprof_job nestprof)

nestprof_test(e2e_test
  SOURCES accuracy_test.cpp bad_input_test.cpp gpu_use_test.cpp run_test.cpp slurm_test.cpp
  LIBRARIES nestprof_job
  NEEDS nestprof_test_programs gpu_reporter)
add_subdirectory(cuda)
add_subdirectory(gomp_offload)
add_subdirectory(vendor_offload)
add_subdirectory(gpu_check)
add_subdirectory(openmp)
add_subdirectory(ompt_host)
add_subdirectory(omp_tables)
add_subdirectory(calls)
add_subdirectory(mpi)
add_subdirectory(counters)
add_subdirectory(control)
add_subdirectory(harm)
add_subdirectory(compare)
add_subdirectory(advice)
add_subdirectory(listing)
add_subdirectory(timeline)
add_subdirectory(page)
add_subdirectory(import)
add_subdirectory(survival)
add_subdirectory(install)
add_subdirectory(scale)
