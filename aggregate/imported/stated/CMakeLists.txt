target_sources(nestprof_merge PRIVATE write.cpp)
