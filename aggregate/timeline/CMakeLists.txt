target_sources(nestprof_merge PRIVATE import_bins.cpp import_events.cpp)
target_sources(nestprof_tables PRIVATE activity.cpp axis.cpp timeline.cpp topic.cpp)
