target_sources(nestprof_tables PRIVATE
  align.cpp build.cpp changes.cpp compare.cpp estimate.cpp events.cpp excerpt.cpp history.cpp
  hosts.cpp judge.cpp lanes.cpp listed.cpp match.cpp owners.cpp pace.cpp relation.cpp sampled.cpp
  scaling.cpp setting.cpp steps.cpp tracks.cpp verdict.cpp)
