if(NOT TARGET cudart_double OR NOT NESTPROF_NVCC_WORKS)
  return()
endif()

# The real nvcc writes the device stubs, which differ with the optimisation.
foreach(level O0 O2)
  add_custom_command(OUTPUT scenarios_${level}.o
    COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -${level} -g -c ${CMAKE_CURRENT_SOURCE_DIR}/scenarios.cu
      -o scenarios_${level}.o
    DEPENDS scenarios.cu VERBATIM)
  add_executable(scenarios_${level} ${CMAKE_CURRENT_BINARY_DIR}/scenarios_${level}.o)
  target_link_libraries(scenarios_${level} PRIVATE cudart_double dl)
  set_target_properties(scenarios_${level} PROPERTIES LINKER_LANGUAGE CXX)
endforeach()

nestprof_test(cuda_e2e_test SOURCES cuda_test.cpp LIBRARIES nestprof_job
  NEEDS nestprof_cuda cupti_double scenarios_O0 scenarios_O2)
target_compile_definitions(cuda_e2e_test PRIVATE
  CUPTI_DOUBLE="$<TARGET_FILE:cupti_double>" CUDART="$<TARGET_FILE:CUDA::cudart>")
