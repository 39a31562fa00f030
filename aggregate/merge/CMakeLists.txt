nestprof_library(nestprof_merge
  SOURCES categories.cpp checkouts.cpp contexts.cpp import_part.cpp locations.cpp loop_label.cpp
    merge.cpp modules.cpp nests.cpp part_file.cpp phases.cpp profile_writer.cpp quality_columns.cpp
    replacement.cpp scopes.cpp sources.cpp spread.cpp stacks.cpp
  PUBLIC nestprof_binary nestprof_part nestprof_profile Threads::Threads)
nestprof_embed(nestprof_merge describe_runs.sql event_lines.sql)
