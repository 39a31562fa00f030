nestprof_test(binary_test
  SOURCES
    binary_test.cpp compiled.cpp loop_origins_test.cpp names_test.cpp
    flow/decode_test.cpp flow/flow_graph_test.cpp flow/loop_nest_test.cpp
    flow/operation_test.cpp quality/assess_test.cpp quality/versions_test.cpp
    source/source_files_test.cpp source/statement_test.cpp
  LIBRARIES nestprof_binary PkgConfig::libdw)
