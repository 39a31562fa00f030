target_sources(nestprof_merge PRIVATE import_bins.cpp)
target_sources(nestprof_tables PRIVATE activity.cpp axis.cpp topic.cpp)
