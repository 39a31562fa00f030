# One source, in NVHPC's layout and in Cray's. It takes its structs from GCC's acc_prof.h, so it is
# built by gcc whichever compiler builds the project.
find_program(path_of_gcc gcc REQUIRED)
foreach(layout narrow wide)
  add_custom_command(OUTPUT libacc_${layout}.so
    COMMAND ${path_of_gcc} -O1 -Wall -Wextra -Werror -shared -fPIC
      "$<$<STREQUAL:${layout},wide>:-DWIDE_DEVICE_TYPE>" ${CMAKE_CURRENT_SOURCE_DIR}/runtime.c
      -ldl -o libacc_${layout}.so
    DEPENDS runtime.c runtime.h VERBATIM COMMAND_EXPAND_LISTS)
endforeach()
add_custom_target(acc_prof_doubles DEPENDS libacc_narrow.so libacc_wide.so)
