set(programs)

# openmp_program(NAME COMPILER SOURCE flag...)
macro(openmp_program name compiler source)
  find_program(path_of_${compiler} ${compiler} REQUIRED)
  add_custom_command(OUTPUT ${name}
    COMMAND ${path_of_${compiler}} -O2 -g ${CMAKE_CURRENT_SOURCE_DIR}/programs/${source} ${ARGN}
            -o ${name}
    DEPENDS programs/${source} programs/stopwatch.h VERBATIM)
  list(APPEND programs ${name})
endmacro()

openmp_program(self_timed_c gcc self_timed.c -fopenmp)
openmp_program(self_timed_fortran gfortran self_timed.F90 -fopenmp)
openmp_program(self_timed_tasks gcc self_timed_tasks.c -fopenmp)
openmp_program(forms gcc forms.c -fopenmp)
foreach(level O0 O2 O3)
  openmp_program(shapes_gcc_${level} gcc shapes.c -fopenmp -${level})
  openmp_program(shapes_clang_${level} clang shapes.c -fopenmp -${level})
  openmp_program(shapes_gfortran_${level} gfortran shapes.f90 -fopenmp -${level})
endforeach()
openmp_program(load_privately gcc load_privately.c -ldl)
openmp_program(gcc_plugin.so gcc plugin.c -fopenmp -shared -fPIC)
# libomp comes first, so it serves the calls that GCC made for libgomp.
openmp_program(forms_on_libomp gcc forms.c -fopenmp -l:libomp.so.5)
openmp_program(libomp_plugin.so gcc plugin.c -fopenmp -shared -fPIC -l:libomp.so.5)
openmp_program(clang_plugin.so clang plugin.c -fopenmp -shared -fPIC)
add_custom_target(libgomp_test_programs DEPENDS ${programs})

nestprof_test(libgomp_test SOURCES libgomp_test.cpp LIBRARIES nestprof_job
  NEEDS nestprof libgomp_test_programs)
nestprof_test(omp_places_test SOURCES places_test.cpp LIBRARIES nestprof_job
  NEEDS nestprof libgomp_test_programs)
target_compile_definitions(omp_places_test PRIVATE SOURCES_DIR="${CMAKE_CURRENT_SOURCE_DIR}/programs/")
