target_sources(nestprof_merge PRIVATE
  directives.cpp import.cpp loop_links.cpp places.cpp runtime_calls.cpp slots.cpp snapping.cpp)
target_sources(nestprof_tables PRIVATE
  computing.cpp constructs.cpp crowding.cpp estimates.cpp findings.cpp split.cpp tables.cpp
  topic.cpp)
