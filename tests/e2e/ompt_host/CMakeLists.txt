add_custom_target(ompt_host_programs)

# libomp_program(NAME COMPILER SOURCE): clang links it, so that the runtime is libomp.
function(libomp_program name compiler source)
  add_custom_command(OUTPUT ${name}
    COMMAND ${compiler} -O2 -g -fopenmp -c ${CMAKE_CURRENT_SOURCE_DIR}/programs/${source}
      -o ${name}.o
    COMMAND ${path_of_clang} -fopenmp ${name}.o ${ARGN} -o ${name}
    DEPENDS programs/${source} programs/stopwatch.h VERBATIM)
  add_custom_target(libomp_program_${name} DEPENDS ${name})
  add_dependencies(ompt_host_programs libomp_program_${name})
endfunction()

find_program(path_of_clang clang REQUIRED)
find_program(path_of_gfortran gfortran REQUIRED)
libomp_program(clang_constructs ${path_of_clang} constructs.c)
libomp_program(clang_corners ${path_of_clang} corners.c)
libomp_program(gcc_constructs ${path_of_gcc} constructs.c)
libomp_program(gfortran_loops ${path_of_gfortran} loops.F90 -lgfortran)

nestprof_test(e2e_ompt_host_test
  SOURCES host_test.cpp
  LIBRARIES nestprof_job
  NEEDS ompt_host_programs)
target_compile_definitions(e2e_ompt_host_test PRIVATE PROGRAMS_DIR="${CMAKE_CURRENT_BINARY_DIR}")
