target_sources(nestprof_merge PRIVATE import.cpp)
target_sources(nestprof_tables PRIVATE findings.cpp rows.cpp table.cpp topic.cpp)
