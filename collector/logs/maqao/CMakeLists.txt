target_sources(nestprof_logs PRIVATE cells.cpp lprof.cpp lprof_join.cpp maqao.cpp)
