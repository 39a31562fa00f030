nestprof_test(inject_test SOURCES
  hooks_test.cpp launchers_test.cpp settings_test.cpp srun_export_test.cpp
  ${PROJECT_SOURCE_DIR}/inject/srun_export.cpp
  LIBRARIES nestprof_channel NEEDS nestprof_inject)
add_subdirectory(cuda)
add_subdirectory(gomp_offload)
add_subdirectory(vendor_offload)
