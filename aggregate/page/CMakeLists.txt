target_sources(nestprof_tables PRIVATE
  activity.cpp cells.cpp details.cpp front.cpp links.cpp prepare.cpp sections.cpp spreads.cpp)
