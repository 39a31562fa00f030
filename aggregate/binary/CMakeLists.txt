# Header-only: the checksums of debug files and sources.
find_package(Boost CONFIG REQUIRED)

nestprof_library(nestprof_binary
  SOURCES
    ballots.cpp
    binary.cpp callees.cpp code_map.cpp loop_details.cpp loop_origins.cpp names.cpp outlined.cpp
    problems.cpp variables.cpp
    aarch64/decoder.cpp aarch64/floating.cpp aarch64/memory.cpp aarch64/operation.cpp
    aarch64/work.cpp
    dwarf/captures.cpp dwarf/checksums.cpp dwarf/debug_info.cpp dwarf/globals.cpp dwarf/places.cpp
    dwarf/types.cpp dwarf/unit.cpp
    elf/debug_file.cpp elf/elf_file.cpp elf/unwind_table.cpp
    flow/decode.cpp flow/flow_graph.cpp flow/jump_tables.cpp flow/loop_nest.cpp
    quality/assess.cpp quality/body.cpp quality/chains.cpp quality/iteration.cpp
    quality/versions.cpp
    source/c_loops.cpp source/c_tokens.cpp source/fortran_arrays.cpp source/fortran_lines.cpp
    source/fortran_loops.cpp source/source_files.cpp source/statement.cpp
    x86_64/assembly.cpp x86_64/decoder.cpp x86_64/operation.cpp x86_64/work.cpp
  PUBLIC fmt::fmt
  PRIVATE PkgConfig::libdw zydis Boost::headers)
