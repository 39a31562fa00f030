# Put this folder of the build on LD_LIBRARY_PATH to give libgomp a GPU.
add_library(cuda_driver_double SHARED driver.cpp host_symbols.cpp)
target_link_libraries(cuda_driver_double PRIVATE
  nestprof_options nestprof_test_options PkgConfig::libdw)
set_target_properties(cuda_driver_double PROPERTIES
  OUTPUT_NAME cuda SOVERSION 1 CXX_VISIBILITY_PRESET hidden)
