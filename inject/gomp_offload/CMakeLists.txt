target_sources(nestprof_inject PRIVATE
  accounting.cpp call_frame.cpp declared_variables.cpp devices.cpp dispatch.cpp hooks.cpp
  map_kind.cpp map_rules.cpp present_table.cpp recorder.cpp request.cpp variables.cpp)
