nestprof_library(nestprof_export SOURCES folded.cpp perfetto.cpp
  PRIVATE nestprof_report fmt::fmt)
