find_program(NODE node REQUIRED)
foreach(name tree loop plots topics safety size)
  add_test(NAME Page.${name} COMMAND ${NODE} ${CMAKE_CURRENT_SOURCE_DIR}/${name}_test.js)
  set_tests_properties(Page.${name} PROPERTIES
    TIMEOUT 300 ENVIRONMENT NESTPROF_BUILD_DIR=${PROJECT_BINARY_DIR})
endforeach()
