set(sources ${PROJECT_SOURCE_DIR}/inject/vendor_offload)
nestprof_test(inject_vendor_offload_test SOURCES
  acc_abi_test.cpp ompt_abi_test.cpp tally_test.cpp ${sources}/acc_abi.cpp ${sources}/tally.cpp)

# The real headers lie among their compilers' own, which must not come before this compiler's.
find_program(path_of_gcc gcc REQUIRED)
find_program(path_of_clang clang REQUIRED)
execute_process(COMMAND ${path_of_gcc} -print-file-name=include
  OUTPUT_VARIABLE gcc_headers OUTPUT_STRIP_TRAILING_WHITESPACE)
execute_process(COMMAND ${path_of_clang} -print-file-name=include
  OUTPUT_VARIABLE clang_headers OUTPUT_STRIP_TRAILING_WHITESPACE)
set_source_files_properties(acc_abi_test.cpp PROPERTIES COMPILE_OPTIONS -idirafter${gcc_headers})
set_source_files_properties(ompt_abi_test.cpp PROPERTIES COMPILE_OPTIONS -idirafter${clang_headers})
