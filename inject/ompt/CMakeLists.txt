target_sources(nestprof_inject PRIVATE tool.cpp)
