nestprof_test(export_test SOURCES folded_test.cpp perfetto_test.cpp
  LIBRARIES nestprof_export nlohmann_json::nlohmann_json)
