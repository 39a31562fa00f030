find_package(Threads REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(fmt REQUIRED)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

find_package(PkgConfig REQUIRED)
pkg_check_modules(libdw REQUIRED IMPORTED_TARGET libdw libelf)

# Debian's Zydis has no pkg-config file.
find_path(ZYDIS_INCLUDE_DIR Zydis/Zydis.h REQUIRED)
find_library(ZYDIS_LIBRARY Zydis REQUIRED)
add_library(zydis INTERFACE)
target_include_directories(zydis SYSTEM INTERFACE ${ZYDIS_INCLUDE_DIR})
target_link_libraries(zydis INTERFACE ${ZYDIS_LIBRARY})
