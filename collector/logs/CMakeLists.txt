nestprof_library(nestprof_logs SOURCES civl.cpp line_reader.cpp prefix.cpp read.cpp PUBLIC fmt::fmt)
add_subdirectory(maqao)
add_subdirectory(offload)
