#include "aggregate/omp/computing.h"

#include "aggregate/merge/categories.h"
#include "aggregate/mpi/ranks.h"

namespace nestprof::aggregate::omp {

// A stack is serial if it is whole and the OpenMP runtime has no frame in it.
void Computing::find_serial_contexts() {
  db::Statement select = analysis_.profile.database().query(
      "SELECT context.id, parent_id, location.scope_id, module.category_id FROM context "
      "LEFT JOIN location ON location.id = call_id LEFT JOIN module ON module.id = module_id "
      "WHERE context.id != ? ORDER BY context.id",
      db::ContextId::kTruncated);
  db::ContextId id{};
  db::ContextId parent{};  // 0 for a root
  serial_contexts_.insert(parent);
  db::ScopeId caller{};  // 0 for a leaf
  for (db::Category module{}; select.next(id, parent, caller, module);) {
    if (!serial_contexts_.contains(parent)) continue;
    const bool is_runtime =
        caller != db::ScopeId{} &&
        function_category(module, analysis_.code.scopes.at(caller).function_name) ==
            db::Category::kOmp;
    if (!is_runtime) serial_contexts_.insert(id);
  }
}

const Computed& Computing::of(const Thread& thread) {
  if (threads_.empty()) find_serial_contexts();
  const auto [entry, is_new] = threads_.try_emplace(thread.id);
  Computed& computed = entry->second;
  if (!is_new) return computed;
  for (const auto& [context, leaf, time] : mpi::sampled_leaves(analysis_, measured_, thread)) {
    using enum db::Category;
    if (leaf->category == kOmp || leaf->category == kMpi || leaf->category == kCuda) continue;
    if (!serial_contexts_.contains(context)) {
      computed.in_regions += time;
      continue;
    }
    computed.serial += time;
    const Scope& scope = analysis_.code.scopes.at(leaf->caller.value_or(leaf->scope));
    if (scope.source_loop) computed.serial_loops[*scope.source_loop] += time;
  }
  return computed;
}

}  // namespace nestprof::aggregate::omp
