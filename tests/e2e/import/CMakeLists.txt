nestprof_test(import_test SOURCES civl_test.cpp command_test.cpp LIBRARIES nestprof_job)
add_subdirectory(maqao)
add_subdirectory(offload)
