#pragma once

#include <map>

#include "aggregate/merge/accounts.h"
#include "aggregate/omp/directives.h"

namespace nestprof::aggregate::omp {

struct Lines {
  std::string file;
  int first = 0;
  int last = 0;
};

// Where an account's construct is written.
struct Place {
  wire::Construct construct{};  // never kForOrBarrier
  const Location* call = nullptr;
  binary::SourceFrame source;
  // The code that it governs. A call that the compiler made serve several directives has no line,
  // and the code of them all.
  std::vector<Lines> extents;
  wire::Schedule schedule = wire::Schedule::kUnknown;
};

// For each of the accounts that is an OmpConstruct.
std::map<const Account*, const Place*> find_places(Code& code, std::span<const Account> accounts);

}  // namespace nestprof::aggregate::omp
