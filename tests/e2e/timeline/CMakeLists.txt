nestprof_test(timeline_test SOURCES activity_test.cpp export_test.cpp timeline.cpp trace_test.cpp
  LIBRARIES nestprof_job nestprof_profile NEEDS nestprof)

if(TARGET scenarios_O2)
  nestprof_test(gpu_timeline_test SOURCES gpu_trace_test.cpp timeline.cpp
    LIBRARIES nestprof_job nestprof_profile NEEDS nestprof_cuda cupti_double scenarios_O2)
  target_compile_definitions(gpu_timeline_test PRIVATE CUPTI_DOUBLE="$<TARGET_FILE:cupti_double>")
endif()
