add_subdirectory(part)
add_subdirectory(profile)
