add_subdirectory(binary)
add_subdirectory(merge)
add_subdirectory(tables)
