#pragma once

#include <unordered_map>

#include "aggregate/cuda/caller.h"
#include "aggregate/merge/accounts.h"

namespace nestprof::aggregate {

// Finds the user's code behind CUDA's accounts. Each site is looked up once.
class Callers {
 public:
  Caller of(const Account& account);

 private:
  std::unordered_map<const Location*, std::vector<CallFrame>> frames_;
};

}  // namespace nestprof::aggregate
