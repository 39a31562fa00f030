target_sources(nestprof_tables PRIVATE
  assembly.cpp loop_report.cpp loop_sentences.cpp source.cpp spots.cpp topic.cpp)
nestprof_embed(nestprof_tables library_calls.sql)
