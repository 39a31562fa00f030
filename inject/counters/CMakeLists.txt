target_sources(nestprof_inject PRIVATE threads.cpp)

nestprof_library(nestprof_counter_check
  SOURCES ${PROJECT_SOURCE_DIR}/collector/launch/counter_check.cpp PUBLIC fmt::fmt PRIVATE dl)
