nestprof_library(nestprof_test_support SOURCES scratch.cpp shell.cpp
  PUBLIC nestprof_test_options fmt::fmt)
