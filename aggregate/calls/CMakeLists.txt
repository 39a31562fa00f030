target_sources(nestprof_tables PRIVATE
  bottom_up.cpp openers.cpp paths.cpp state.cpp times.cpp top_down.cpp topic.cpp tree.cpp
  under.cpp wanted.cpp)
