nestprof_library(nestprof_profile SOURCES profile.cpp PUBLIC nestprof_sqlite)
nestprof_embed(nestprof_profile schema.sql views.sql counters.sql cuda.sql data.sql gpu_use.sql
  omp.sql stated.sql timeline.sql)
