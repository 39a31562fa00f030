target_sources(nestprof_merge PRIVATE import.cpp rows.cpp stacks.cpp)
target_sources(nestprof_tables PRIVATE lead.cpp recorded.cpp)
add_subdirectory(offload)
add_subdirectory(stated)
