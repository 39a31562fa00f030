nestprof_test(collector_test SOURCES
  committer_test.cpp environment_test.cpp process_test.cpp procfs_test.cpp tally_test.cpp
  interval_set_test.cpp ledger_reader_test.cpp time_bins_test.cpp trace_reader_test.cpp words_test.cpp
  launch/command_check_test.cpp launch/identity_test.cpp
  sampling/perf_records_test.cpp sampling/ring_budget_test.cpp sampling/timer_source_test.cpp
  sampling/event_sampler_test.cpp unwind/expression_test.cpp unwind/unwinder_test.cpp
  ${PROJECT_SOURCE_DIR}/inject/timer_clock.cpp ${PROJECT_SOURCE_DIR}/inject/ledger.cpp
  ${PROJECT_SOURCE_DIR}/inject/trace.cpp
  LIBRARIES nestprof_collect nestprof_launch NEEDS nestprof)
add_subdirectory(logs)
