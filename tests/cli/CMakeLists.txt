nestprof_test(cli_test
  SOURCES arguments_test.cpp output_test.cpp progress_test.cpp values_test.cpp
  LIBRARIES nestprof_cli
  NEEDS nestprof)
