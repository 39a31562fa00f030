#pragma once

#include <map>

#include "aggregate/merge/accounts.h"
#include "aggregate/omp/directives.h"

namespace nestprof::aggregate::omp {

// Where an account's construct is written.
struct Place {
  wire::Construct construct{};  // never kForOrBarrier
  const Location* call = nullptr;
  binary::SourceFrame source;
  std::optional<int> last_line;
  wire::Schedule schedule = wire::Schedule::kUnknown;
};

// For each of the accounts that is an OmpConstruct.
std::map<const Account*, Place> find_places(std::span<const Account> accounts);

}  // namespace nestprof::aggregate::omp
