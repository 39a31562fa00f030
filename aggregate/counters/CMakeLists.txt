target_sources(nestprof_tables PRIVATE counts.cpp loops.cpp metrics.cpp tables.cpp topic.cpp)
target_sources(nestprof_merge PRIVATE import.cpp)
