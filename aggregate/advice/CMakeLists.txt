target_sources(nestprof_tables PRIVATE
  build.cpp build_findings.cpp costs.cpp gain.cpp heading.cpp hot_code.cpp library_calls.cpp topic.cpp
  vectors.cpp)
