target_sources(nestprof_tables PRIVATE
  findings.cpp function_name.cpp lateness.cpp ranks.cpp sites.cpp table.cpp topic.cpp)
nestprof_embed(nestprof_tables contexts.sql)
