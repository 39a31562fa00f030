target_sources(nestprof_merge PRIVATE
  components.cpp directive.cpp directive_text.cpp import.cpp matching.cpp naming.cpp
  temporaries.cpp)
target_sources(nestprof_tables PRIVATE findings.cpp logged.cpp rows.cpp table.cpp topic.cpp)
