foreach(compiler gcc clang)
  find_program(path_of_${compiler} ${compiler} REQUIRED)
  add_custom_command(OUTPUT empty_regions_${compiler}
    COMMAND ${path_of_${compiler}} -O2 -g -fopenmp ${CMAKE_CURRENT_SOURCE_DIR}/empty_regions.c
            -o empty_regions_${compiler}
    DEPENDS empty_regions.c VERBATIM)
endforeach()
add_custom_target(empty_regions DEPENDS empty_regions_gcc empty_regions_clang)
add_executable(openmp_bench openmp_bench.cpp)
target_link_libraries(openmp_bench PRIVATE nestprof_test_support benchmark::benchmark_main)
add_dependencies(openmp_bench nestprof empty_regions)
add_subdirectory(advice)
add_subdirectory(page)
add_subdirectory(import)
add_subdirectory(scale)
add_subdirectory(cost)
