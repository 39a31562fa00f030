nestprof_library(nestprof_sqlite SOURCES sqlite.cpp PUBLIC fmt::fmt PRIVATE SQLite::SQLite3)

add_subdirectory(part)
add_subdirectory(profile)
