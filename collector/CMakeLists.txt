# What the collector and `nestprof run` both need to know of processes.
nestprof_library(nestprof_procfs SOURCES environment.cpp file_system.cpp procfs.cpp words.cpp
  PUBLIC fmt::fmt)

nestprof_library(nestprof_collect SOURCES
  account_sums.cpp clock.cpp committer.cpp connection.cpp event_loop.cpp gpu_tracker.cpp host.cpp
  interval_set.cpp ledger_reader.cpp process.cpp recorder.cpp server.cpp tally.cpp thread.cpp time_bins.cpp
  keeper.cpp trace_reader.cpp
  sampling/perf_records.cpp sampling/perf_source.cpp sampling/ring_budget.cpp
  sampling/event_sampler.cpp sampling/event_tally.cpp sampling/timer_source.cpp
  unwind/address_space.cpp unwind/expression.cpp unwind/frame_rule.cpp unwind/module.cpp
  unwind/module_cache.cpp unwind/unwinder.cpp
  PUBLIC nestprof_channel nestprof_part nestprof_procfs PkgConfig::libdw Threads::Threads)

add_executable(nestprof-collector main.cpp)
target_link_libraries(nestprof-collector PRIVATE nestprof_collect)
set_target_properties(nestprof-collector PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${NESTPROF_LIB_DIR})

nestprof_library(nestprof_launch SOURCES
  launch/child.cpp launch/command_check.cpp launch/identity.cpp launch/launch.cpp
  PUBLIC nestprof_channel nestprof_part nestprof_procfs PRIVATE PkgConfig::libdw)
add_dependencies(nestprof_launch nestprof-collector nestprof_inject)

add_subdirectory(doctor)
add_subdirectory(logs)

install(TARGETS nestprof-collector nestprof_inject DESTINATION lib/nestprof)
