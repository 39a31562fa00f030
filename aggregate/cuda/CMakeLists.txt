target_sources(nestprof_merge PRIVATE caller.cpp callers.cpp import.cpp)
target_sources(nestprof_tables PRIVATE
  findings.cpp notices.cpp tables.cpp topic.cpp wait.cpp work.cpp)
