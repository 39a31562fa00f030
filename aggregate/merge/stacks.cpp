#include "aggregate/merge/stacks.h"

#include <fmt/core.h>

namespace nestprof::aggregate {

void Stacks::add(const db::part::Frame& frame, const Module& module) {
  Frame added{.parent = frame.parent_id, .location = &code_.locations.at(module, frame.address)};
  Frame* caller = nullptr;
  std::optional<Attribution> above;
  if (frame.parent_id) {
    const auto found = frames_.find(*frame.parent_id);
    if (found == frames_.end()) {
      added.above = db::ContextId::kTruncated;
      added.truncated = true;
    } else {
      caller = &found->second;
      if (!caller->as_call) {
        code_.nests.around(*caller->location);
        caller->as_call = code_.contexts.call(caller->above, caller->location->id);
      }
      added.above = caller->as_call;
      added.truncated = caller->truncated;
      added.user_call = caller->user_call;
      above = caller->attribution;
    }
  }
  const std::string_view called = name(added, caller);
  // A tail call hides a hook's name: either the one it was called by, or the one it has.
  const bool is_hook = is_openmp_hook(module.name, called) ||
                       is_openmp_hook(module.name, added.location->function->name);
  const db::Category own =
      is_hook ? db::Category::kOmp : function_category(module.category, called);
  added.attribution = attribute(above, own, module.category);
  if (own == db::Category::kExe) added.user_call = added.location;
  frames_.emplace(frame.id, added);
}

// The name that a frame's function was called by. Distributions strip their libraries, so the
// function may have no other: then it takes this one, or at least says how it was reached.
std::string_view Stacks::name(Frame& frame, const Frame* caller) {
  const Module& module = *frame.location->module;
  FunctionScope& function = *frame.location->function;
  if (!function.anonymous && !function.name.starts_with('[')) frame.named = &function;
  if (caller == nullptr || module.category == db::Category::kExe) return function.name;

  if (caller->location->module == &module) {
    if (!function.anonymous) return function.name;
    frame.named = caller->named;
    if (frame.named != nullptr && !function.name.ends_with(']')) {
      code_.scopes.rename(function, fmt::format("{} [via {}]", function.name, frame.named->name),
                          true);
    }
    return function.name;
  }

  const std::string& callee = Locations::callee(*caller->location);
  // The first call through the PLT goes to the dynamic linker, not to the function it names.
  if (callee.empty() || callee.starts_with("0x") || module.name.starts_with("ld-")) {
    return function.name;
  }
  // With debug symbols, sin is __sin_fma, which is no name that a user would look for.
  const bool is_variant =
      module.category == db::Category::kMath && function.name.starts_with("__") &&
      function.name.find(callee) != std::string::npos && function.name != callee;
  if (function.anonymous || is_variant) code_.scopes.rename(function, callee, false);
  frame.named = &function;
  return callee;
}

std::vector<Location*> Stacks::calls(std::optional<db::part::FrameId> id) const {
  std::vector<Location*> locations;
  // A parent's id is below its children's, which ends the walk in a damaged part too.
  for (auto frame = id ? frames_.find(*id) : frames_.end(); frame != frames_.end();) {
    locations.push_back(frame->second.location);
    const auto parent = frame->second.parent;
    frame = parent && *parent < frame->first ? frames_.find(*parent) : frames_.end();
  }
  return locations;
}

std::optional<Stacks::Leaf> Stacks::leaf(db::part::FrameId id) {
  const auto found = frames_.find(id);
  if (found == frames_.end()) return std::nullopt;
  Frame& frame = found->second;
  if (!frame.as_leaf) {
    std::optional<db::ScopeId> caller;
    if (frame.user_call != nullptr && frame.attribution.category != db::Category::kExe) {
      caller = code_.locations.innermost_scope(*frame.user_call);
    }
    frame.as_leaf = code_.contexts.leaf(
        frame.above, code_.locations.innermost_scope(*frame.location), frame.attribution.category,
        caller, code_.nests.around(*frame.location));
  }
  return Leaf{*frame.as_leaf, frame.location->id, frame.truncated};
}

}  // namespace nestprof::aggregate
