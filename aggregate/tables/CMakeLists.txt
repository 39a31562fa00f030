nestprof_library(nestprof_tables
  SOURCES code_index.cpp fields.cpp findings.cpp functions.cpp gpu_use.cpp host_list.cpp
    hotspots.cpp inspect.cpp lead.cpp
    loops.cpp measure.cpp notices.cpp quality.cpp quality_fields.cpp runs.cpp setting.cpp
    statistics.cpp summary.cpp tables.cpp threads.cpp wording.cpp
  PUBLIC nestprof_binary nestprof_profile
  PRIVATE nestprof_merge)
