add_custom_target(harm_programs)

# harm_program(NAME COMPILER SOURCES flag...)
function(harm_program name compiler sources)
  list(TRANSFORM sources PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/programs/)
  add_custom_command(OUTPUT ${name}
    COMMAND ${compiler} -O1 -g -D_GNU_SOURCE ${sources} ${ARGN} -pthread -o ${name}
    DEPENDS ${sources} programs/habits.h VERBATIM)
  add_custom_target(harm_program_${name} DEPENDS ${name})
  add_dependencies(harm_programs harm_program_${name})
endfunction()

set(habits habits.c processes.c resources.c signals.c)
harm_program(habits gcc "${habits}" -ldl)
harm_program(habits_asan gcc "${habits}" -ldl -fsanitize=address)
# As Clang links it: the runtime's wrappers come before ours, not after.
harm_program(habits_static_asan gcc "${habits}" -ldl -fsanitize=address -static-libasan)
harm_program(exceptions g++ exceptions.cpp)

nestprof_test(harm_test SOURCES habits_test.cpp neighbours_test.cpp LIBRARIES nestprof_job
  NEEDS harm_programs)
