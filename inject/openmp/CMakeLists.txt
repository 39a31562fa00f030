target_sources(nestprof_inject PRIVATE construct.cpp)
