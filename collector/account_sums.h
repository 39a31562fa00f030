#pragma once

#include <cstddef>
#include <span>

#include "inject/accounts/account.h"

namespace nestprof::collector {

// The counters of a kind of account from which a pause in the collection is taken out: sums that
// are up to date at every moment. Empty for kinds that cover the whole run, such as a GPU's, whose
// records come late.
std::span<const std::size_t> pausable_counters(wire::AccountKind kind);

}  // namespace nestprof::collector
