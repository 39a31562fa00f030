target_sources(nestprof_inject PRIVATE threads.cpp)

nestprof_library(nestprof_counter_check
  SOURCES ${PROJECT_SOURCE_DIR}/collector/launch/counter_check.cpp PUBLIC fmt::fmt PRIVATE dl)

find_path(PAPI_INCLUDE_DIR papi.h HINTS ENV PAPI_DIR ENV PAPI_ROOT PATH_SUFFIXES include)
find_library(PAPI_LIBRARY libpapi.so HINTS ENV PAPI_DIR ENV PAPI_ROOT PATH_SUFFIXES lib lib64)
if(NOT PAPI_INCLUDE_DIR OR NOT PAPI_LIBRARY)
  message(STATUS "PAPI was not found, so --counters will be refused. Set PAPI_DIR to use it.")
  return()
endif()

add_library(nestprof_papi MODULE
  descriptors.cpp entry.cpp events.cpp thread_counters.cpp unknown_cpu.cpp)
target_include_directories(nestprof_papi SYSTEM PRIVATE ${PAPI_INCLUDE_DIR})
target_compile_options(nestprof_papi PRIVATE -fno-exceptions -fno-rtti -fno-threadsafe-statics)
target_link_libraries(nestprof_papi PRIVATE nestprof_options ${PAPI_LIBRARY} Threads::Threads dl)
target_link_options(nestprof_papi PRIVATE
  LINKER:--no-undefined,-z,now,--as-needed,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(nestprof_papi PROPERTIES
  OUTPUT_NAME nestprof-papi LIBRARY_OUTPUT_DIRECTORY ${NESTPROF_LIB_DIR}
  CXX_VISIBILITY_PRESET hidden INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS nestprof_papi DESTINATION lib/nestprof)
