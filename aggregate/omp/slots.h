#pragma once

#include <map>
#include <span>

#include "aggregate/merge/accounts.h"

namespace nestprof::aggregate::omp {

// libgomp starts new threads for each nested region, and whenever a team grows again. Threads that
// held one place in a team in turn count as one: this maps each to the first of them.
std::map<db::ThreadId, db::ThreadId> first_holders(const db::Database& database,
                                                   std::span<const Account> accounts);

}  // namespace nestprof::aggregate::omp
