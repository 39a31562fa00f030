target_sources(nestprof_logs PRIVATE
  cray.cpp cray_lines.cpp cray_rank.cpp failures.cpp ledger.cpp nvhpc.cpp)
