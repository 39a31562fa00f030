#include "aggregate/listing/spots.h"

#include <algorithm>
#include <map>
#include <set>

namespace nestprof::aggregate::listing {
namespace {

constexpr const char* kLibraryCalls =
#include "library_calls.sql.inc"
    ;

using Costs = std::map<db::LocationId, Cost>;

void add_samples(const db::Database& database, const Run& run, Costs& costs) {
  std::set<db::PartId> parts;
  for (const Thread& thread : run.threads) parts.insert(thread.part);
  db::Statement select =
      database.prepare("SELECT location_id, samples, time FROM address_sample WHERE part_id = ?");
  for (const db::PartId part : parts) {
    select.with(part);
    db::LocationId location{};
    for (Cost cost; select.next(location, cost.samples, cost.time);) costs[location].add(cost);
  }
}

void add_library_calls(const db::Database& database, const Measured& measured, Costs& costs) {
  std::unordered_map<db::ContextId, db::LocationId> calls;
  db::ContextId leaf{};
  db::Statement select = database.query(kLibraryCalls);
  for (db::LocationId call{}; select.next(leaf, call);) calls[leaf] = call;
  if (calls.empty()) return;

  select = database.prepare("SELECT context_id, time FROM sample WHERE thread_id = ?");
  for (const Thread& thread : measured.run.threads) {
    select.with(thread.id);
    for (Duration time{}; select.next(leaf, time);) {
      const auto call = calls.find(leaf);
      if (call == calls.end()) continue;
      costs[call->second].library += measured.selected_time(thread, leaf, time);
    }
  }
}

class SpotReader {
 public:
  explicit SpotReader(const db::Database& database)
      : location_(database.prepare(
            "SELECT scope_id, address, path, line, nest_id FROM location "
            "LEFT JOIN source_file ON source_file.id = file_id WHERE location.id = ?")),
        nest_(database.prepare(
            "SELECT parent_id, kind = 'inlined', path, line FROM nest "
            "LEFT JOIN source_file ON source_file.id = file_id WHERE nest.id = ?")) {}

  std::pair<db::ScopeId, Spot> read(db::LocationId id) {
    db::ScopeId scope{};
    Spot spot;
    Place place;
    std::optional<db::NestId> nest;
    location_.with(id).next(scope, spot.address, place.file, place.line, nest);
    for (bool is_line = true;; nest_.with(*nest).next(nest, is_line, place.file, place.line)) {
      if (is_line && place.line > 0) spot.places.push_back(place);
      if (!nest) return {scope, spot};
    }
  }

 private:
  db::Statement location_;
  db::Statement nest_;
};

Value if_any(Duration time) { return time > Duration::zero() ? cell(time) : Value{}; }

}  // namespace

void Cost::add(const Cost& other) {
  samples += other.samples;
  time += other.time;
  library += other.library;
}

Spots::Spots(const Analysis& analysis, const Measured& measured) : measured_(measured) {
  const db::Database& database = analysis.profile.database();
  Costs costs;
  add_samples(database, measured.run, costs);
  add_library_calls(database, measured, costs);

  SpotReader reader(database);
  for (const auto& [location, cost] : costs) {
    auto [scope, spot] = reader.read(location);
    spot.cost = cost;
    times_[scope] += cost.time;
    by_scope_[scope].push_back(std::move(spot));
  }
  for (auto& [scope, spots] : by_scope_) {
    if (times_[scope] != measured.of(scope).own) {
      for (Spot& spot : spots) spot.cost = {.library = spot.cost.library};
    }
    std::erase_if(spots, [](const Spot& spot) { return spot.cost.total() == Duration::zero(); });
    std::ranges::sort(spots, {}, &Spot::address);
  }
}

const std::vector<Spot>& Spots::of(db::ScopeId scope) const {
  static const std::vector<Spot> kNone;
  const auto found = by_scope_.find(scope);
  return found == by_scope_.end() ? kNone : found->second;
}

bool Spots::knows_time_of(db::ScopeId scope) const {
  const Duration own = measured_.of(scope).own;
  const auto found = times_.find(scope);
  return own == Duration::zero() || (found != times_.end() && found->second == own);
}

const std::vector<Field<Timed>>& time_fields() {
  using enum Unit;
  using enum Shown;
  static const std::vector<Field<Timed>> kFields = {
      {{"shown_time", "Time {run} (s)", "", kSeconds, kLabel,
        "The CPU time here, summed over threads."},
       [](const Timed& t) { return t.is_known ? if_any(t.cost.time) : Value{}; }},
      {{"shown_library_time", "Library Time {run} (s)", "Lib {run} (s)", kSeconds, kLabelIfRoom,
        "The time in libraries that are called from here."},
       [](const Timed& t) { return if_any(t.cost.library); }},
      {{"share", "Share {run} (%)", "", kPercent, kLabel,
        "Both times, as a share of those of the whole loop."},
       [](const Timed& t) {
         const bool has_time = t.is_known && t.cost.total() > Duration::zero();
         return has_time ? cell(percent(t.cost.total(), t.whole)) : Value{};
       }},
      {{"samples", "Samples", "", kNone, kData, "How many samples fell here."},
       [](const Timed& t) { return t.is_known ? cell(t.cost.samples) : Value{}; }},
      {{"time", "Time (s)", "", kSeconds, kData, "The CPU time here, summed over threads."},
       [](const Timed& t) { return t.is_known ? cell(t.cost.time) : Value{}; }},
      {{"coverage", "Coverage (%)", "", kPercent, kData,
        "That time as a share of the CPU time of all threads."},
       [](const Timed& t) {
         return t.is_known ? cell(percent(t.cost.time, t.cpu_time)) : Value{};
       }},
      {{"library_time", "Library Time (s)", "", kSeconds, kData,
        "The time in libraries that are called from here."},
       [](const Timed& t) { return cell(t.cost.library); }},
  };
  return kFields;
}

}  // namespace nestprof::aggregate::listing
