# Data clauses from runtimes that report their own copies: LLVM's libomptarget through OMPT, and
# NVHPC's and Cray's OpenACC through acc_prof.
target_sources(nestprof_inject PRIVATE
  acc_abi.cpp acc_hooks.cpp acc_phase.cpp
  data_regions.cpp libomp_alias.cpp map_list.cpp tally.cpp
  target_call.cpp target_events.cpp target_hooks.cpp)
