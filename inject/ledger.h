#pragma once

#include "inject/ledger_format.h"
#include "inject/services.h"

namespace nestprof::inject {

// The counters of the account with this key, which is opened if it is new. Null if there is no
// room.
void* find_account(wire::Ledger& ledger, wire::AccountKind kind, std::size_t bytes,
                   const AccountKey& key);

// In the child of a fork, which gets a ledger of its own.
void forget_ledger();

}  // namespace nestprof::inject
