# Code here runs inside the user's process, so it needs libc and nothing else.
set(guest_options -fno-exceptions -fno-rtti -fno-threadsafe-statics -fasynchronous-unwind-tables
  -fvisibility=hidden -fvisibility-inlines-hidden -ftls-model=initial-exec)

# A sanitizer's runtime cannot be preloaded into a program that was built without it.
add_compile_options(-fno-sanitize=all)
add_link_options(-fno-sanitize=all)

# How to reach the collector: shared with `nestprof run`.
nestprof_library(nestprof_channel SOURCES channel.cpp launchers.cpp settings.cpp spawn.cpp)
target_compile_options(nestprof_channel PRIVATE ${guest_options})
set_target_properties(nestprof_channel PROPERTIES POSITION_INDEPENDENT_CODE ON)

add_library(nestprof_inject MODULE
  exec_hooks.cpp hooks.cpp ledger.cpp lifecycle.cpp next.cpp perf_clock.cpp plugins.cpp services.cpp
  signal_hooks.cpp signal_stack.cpp srun_export.cpp timer_clock.cpp trace.cpp)
target_compile_options(nestprof_inject PRIVATE ${guest_options})
target_link_libraries(nestprof_inject PRIVATE nestprof_channel Threads::Threads dl rt)
# Bound at load, since a signal handler must not enter the lazy resolver. --as-needed drops the
# C++ runtime, and a test checks that it does.
target_link_options(nestprof_inject PRIVATE
  LINKER:--no-undefined,-z,now,-z,nodelete,--as-needed,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(nestprof_inject PROPERTIES
  OUTPUT_NAME nestprof LIBRARY_OUTPUT_DIRECTORY ${NESTPROF_LIB_DIR})
add_subdirectory(cuda)
add_subdirectory(gomp_offload)
add_subdirectory(vendor_offload)
add_subdirectory(openmp)
add_subdirectory(ompt)
add_subdirectory(ompt_host)
add_subdirectory(counters)
add_subdirectory(control)
