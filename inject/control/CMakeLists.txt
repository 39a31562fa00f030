target_sources(nestprof_inject PRIVATE control.cpp)
