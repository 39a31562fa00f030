#include "aggregate/calls/paths.h"

#include <algorithm>
#include <filesystem>

#include "aggregate/merge/categories.h"
#include "aggregate/tables/functions.h"

namespace nestprof::aggregate::calls {
namespace {

// Without its folder, which differs between builds and between the units that include a header.
std::string file_name(const std::string& path) { return std::filesystem::path(path).filename(); }

}  // namespace

std::string_view written_name(std::string_view name) {
  for (const std::string_view suffix : {".constprop.", ".isra.", ".part.", ".lto_priv.", ".llvm.",
                                        ".specialized.", ".simdclone."}) {
    name = name.substr(0, name.find(suffix));
  }
  return name;
}

Paths::Paths(const db::Database& database) {
  db::Statement select = database.query(
      "SELECT nest.id, nest.parent_id, kind, coalesce(nest.name, scope.name), module.name, "
      "module.category_id, source_file.path, line, home.path, "
      "coalesce(entry <> scope.address, 0), anonymous FROM nest "
      "JOIN scope ON scope.id = nest.function_id JOIN module ON module.id = module_id "
      "LEFT JOIN source_file ON source_file.id = nest.file_id "
      "LEFT JOIN source_file AS home ON home.id = scope.file_id");
  db::NestId nest_id{};
  db::Category category{};
  std::string kind;
  bool is_nameless = false;
  for (Nest n;
       select.next(nest_id, n.parent, kind, n.step.name, n.step.module, category, n.step.site.file,
                   n.step.site.line, n.step.home, n.is_outlined, is_nameless);) {
    n.step.home = n.parent || category != db::Category::kExe ? "" : file_name(n.step.home);
    n.is_internal = is_nameless ? category != db::Category::kExe
                                : category == db::Category::kMath && n.step.name.starts_with("__");
    n.step.kind = !n.parent ? Kind::kFunction : kind == "loop" ? Kind::kLoop : Kind::kInlined;
    n.role = n.parent ? Role::kShown : role_of(n.step, category);
    nests_[nest_id] = n;
  }

  select = database.query(
      "SELECT context.id, parent_id, coalesce(context.nest_id, location.nest_id), path, line, "
      "category_id FROM context LEFT JOIN location ON location.id = call_id "
      "LEFT JOIN source_file ON source_file.id = file_id");
  db::ContextId id{};
  for (Context c; select.next(id, c.parent, c.nest, c.call.file, c.call.line, c.category);) {
    contexts_[id] = c;
  }
  find_homes_of_inlined();
}

// An inlined function is written where its loops and calls are. A copy that has none sampled is
// taken for a function of that name whose file is known.
void Paths::find_homes_of_inlined() {
  const auto note = [&](std::optional<db::NestId> around, const Site& site) {
    if (!around) return;
    Step& step = nests_.at(*around).step;
    if (step.kind == Kind::kInlined && step.home.empty()) step.home = file_name(site.file);
  };
  for (const auto& [id, nest] : nests_) {
    if (nest.step.kind == Kind::kInlined) note(nest.parent, nest.step.site);
  }
  for (const auto& [id, context] : contexts_) note(context.nest, context.call);
  for (const auto& [id, nest] : nests_) note(nest.parent, nest.step.site);

  std::map<std::pair<std::string_view, std::string_view>, std::set<std::string>> homes;
  const auto homes_of = [&](const Step& step) -> std::set<std::string>& {
    return homes[{step.module, written_name(step.name)}];
  };
  for (const auto& [id, nest] : nests_) {
    if (!nest.step.home.empty()) homes_of(nest.step).insert(nest.step.home);
  }
  for (auto& [id, nest] : nests_) {
    if (nest.step.kind != Kind::kInlined || !nest.step.home.empty()) continue;
    const std::set<std::string>& known = homes_of(nest.step);
    const std::string callers = file_name(nest.step.site.file);
    if (!known.empty()) nest.step.home = known.contains(callers) ? callers : *known.begin();
  }
}

std::vector<const Step*> Paths::code() const {
  std::vector<const Step*> steps;
  steps.reserve(nests_.size());
  for (const auto& [id, nest] : nests_) steps.push_back(&nest.step);
  return steps;
}

Paths::Role Paths::role_of(const Step& function, db::Category module) {
  using enum db::Category;
  if (is_openmp_hook(function.module, function.name)) return Role::kOpenMp;
  if (is_injected(function.module)) return Role::kInjected;
  if (function_category(module, function.name) == kOmp) return Role::kOpenMp;
  const bool is_system = module == kSystem || module == kPthread || function.name == "_start";
  return is_system ? Role::kSystem : Role::kShown;
}

const Step* Paths::intern(const Step& step) { return &*steps_.insert(step).first; }

const Step* Paths::label(const std::string& name, const Site& site) {
  return intern({.name = name, .site = site});
}

// Outermost first.
std::vector<Paths::Frame> Paths::frames_of(db::ContextId leaf, bool& truncated) const {
  std::vector<Frame> frames;
  for (std::optional<db::ContextId> id = leaf; id; id = contexts_.at(*id).parent) {
    const Context& context = contexts_.at(*id);
    truncated = id == db::ContextId::kTruncated;
    if (!context.nest) continue;
    db::NestId function = *context.nest;
    while (const auto parent = nests_.at(function).parent) function = *parent;
    frames.push_back({function, nests_.at(function).role, &context});
  }
  std::ranges::reverse(frames);
  // A stripped program's _start has no name, but nothing else is the first frame of a stack.
  if (!truncated && frames.size() > 1 && frames[0].role == Role::kShown &&
      nests_.at(frames[1].function).step.name.starts_with("__libc_start")) {
    frames[0].role = Role::kSystem;
  }
  return frames;
}

void Paths::append(Path& path, const Frame& frame, const Site& call, bool is_body) {
  Step function = nests_.at(frame.function).step;
  if (!is_body) function.site = call;
  path.levels.push_back({intern(function), is_body ? std::optional(frame.function) : std::nullopt});
  const auto inside = std::ssize(path.levels);
  for (auto id = frame.context->nest; id && id != frame.function; id = nests_.at(*id).parent) {
    path.levels.insert(path.levels.begin() + inside, {intern(nests_.at(*id).step), std::nullopt});
  }
}

Path Paths::read(db::ContextId leaf) {
  if (leaf == db::ContextId::kKernel) return {{{label("[kernel]"), std::nullopt}}};
  if (leaf == db::ContextId::kUnsampled) return {{{label("[unsampled]"), std::nullopt}}};
  bool truncated = false;
  const std::vector<Frame> frames = frames_of(leaf, truncated);
  Path path;
  const auto add_label = [&](const std::string& name, const Site& site = {}) {
    path.levels.push_back({label(name, site), std::nullopt});
  };
  if (truncated) add_label(kTruncated);

  Site call;
  bool in_openmp = false;
  for (const Frame& frame : frames) {
    in_openmp = in_openmp || frame.role == Role::kOpenMp;
    const bool is_users_call = frame.role == Role::kSystem && !in_openmp && !path.levels.empty();
    if (frame.role != Role::kShown && !is_users_call) continue;
    const Nest& function = nests_.at(frame.function);
    // A library's internal functions are part of the one that it was entered by.
    const bool is_inside = function.is_internal && !in_openmp && !path.levels.empty() &&
                           path.levels.back().step->module == function.step.module;
    // Clang calls a body directly where an `if` clause makes its region serial.
    if (!is_inside) append(path, frame, call, in_openmp || function.is_outlined);
    call = frame.context->call;
    in_openmp = false;
  }

  if (in_openmp && path.levels.empty()) {
    add_label(kIdleWorkers);
  } else if (in_openmp) {
    add_label(std::string(runtime_name(db::Category::kOmp)), call);
  } else if (!frames.empty() && frames.back().role == Role::kInjected) {
    const bool is_hook = contexts_.at(leaf).category == db::Category::kOmp;
    add_label(is_hook ? std::string(runtime_name(db::Category::kOmp)) : "[nestprof]", call);
  } else if (path.levels.empty()) {
    add_label("[start-up and exit]");
    if (!frames.empty()) append(path, frames.back(), {}, false);
  }
  return path;
}

const Path& Paths::of(db::ContextId leaf) {
  const auto [entry, is_new] = paths_.try_emplace(leaf);
  if (is_new) entry->second = read(leaf);
  return entry->second;
}

}  // namespace nestprof::aggregate::calls
