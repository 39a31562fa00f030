target_sources(nestprof_tables PRIVATE topic.cpp)
