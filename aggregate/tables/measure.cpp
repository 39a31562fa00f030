#include "aggregate/tables/measure.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "aggregate/calls/under.h"

namespace nestprof::aggregate {
namespace {

// One thread's time in one row.
struct Share {
  std::int64_t samples = 0;
  Duration time{};
  Duration library{};
  Duration openmp{};  // the part of `library` that is in OpenMP's runtime
  Duration reach{};

  void add(const Share& other) {
    samples += other.samples;
    time += other.time;
    library += other.library;
    openmp += other.openmp;
  }
};

using Shares = std::unordered_map<db::ScopeId, Share>;

class Measurer {
 public:
  Measurer(const db::Database& database, const CodeIndex& code, Measured& measured,
           bool keep_by_thread)
      : select_(
            database.prepare("SELECT context_id, samples, time FROM sample WHERE thread_id = ?")),
        code_(code),
        measured_(measured),
        keep_by_thread_(keep_by_thread) {}

  void add(const Thread& thread) {
    const Shares own = read(thread);
    add_to_scopes(thread, own);
    add_to_source_loops(thread, own);
  }

 private:
  Shares read(const Thread& thread) {
    CategoryTimes& categories = measured_.thread_categories.emplace_back();
    Shares own;
    db::ContextId context{};
    select_.with(thread.id);
    for (Share sampled; select_.next(context, sampled.samples, sampled.time);) {
      const double share = measured_.selected_share(thread, context);
      if (share == 0) continue;
      sampled.samples = std::llround(share * static_cast<double>(sampled.samples));
      sampled.time = measured_.selected_time(thread, context, sampled.time);
      if (sampled.time == Duration::zero()) continue;
      const Leaf& leaf = code_.leaves.at(context);
      own[leaf.scope].add(sampled);
      categories[leaf.category] += sampled.time;
      measured_.scopes[code_.scopes.at(leaf.scope).function].categories[leaf.category] +=
          sampled.time;
      if (!leaf.caller) continue;
      own[*leaf.caller].library += sampled.time;
      if (leaf.category == db::Category::kOmp) own[*leaf.caller].openmp += sampled.time;
    }
    measured_.categories.add(categories);
    return own;
  }

  void add_to_scopes(const Thread& thread, const Shares& own) {
    Shares rows;
    for (const auto& [id, share] : own) {
      const Scope& scope = code_.scopes.at(id);
      rows[id].add(share);
      if (scope.depth > 0) rows[scope.function].add(share);
      measured_.scopes[id].own += share.time;
      for (std::optional<db::ScopeId> above = id; above; above = code_.scopes.at(*above).parent) {
        rows[*above].reach += share.time + share.library;
        measured_.scopes[*above].inclusive += share.time;
      }
    }
    for (const auto& [id, share] : rows) {
      ScopeTimes& times = measured_.scopes[id];
      times.tally.add(measured_.run.workload, thread.load, share.samples, share.time);
      times.library += share.library;
      times.reach.add(share.reach);
      if (keep_by_thread_ && share.time > Duration::zero()) {
        times.by_thread.push_back({&thread, share.samples, share.time});
      }
    }
  }

  void add_to_source_loops(const Thread& thread, const Shares& own) {
    std::unordered_map<db::SourceLoopId, Share> rows;
    for (const auto& [id, share] : own) {
      if (const auto loop = code_.scopes.at(id).source_loop) rows[*loop].add(share);
    }
    for (const auto& [id, share] : rows) {
      SourceLoopTimes& times = measured_.source_loops[id];
      times.tally.add(measured_.run.workload, thread.load, share.samples, share.time);
      times.library += share.library;
      times.reach.add(share.time + share.library);
      times.work.add(share.time + share.library - share.openmp);
    }
  }

  db::Statement select_;
  const CodeIndex& code_;
  Measured& measured_;
  bool keep_by_thread_;
};

void read_stated(const db::Database& database, const CodeIndex& code, Measured& measured) {
  db::Statement select = database.query(
      "SELECT scope_id, position, depth, categories, coverage, max_time, wall_time, threads, "
      "dev_coverage, dev_wall FROM _stated WHERE run = ? ORDER BY position",
      measured.run.number);
  db::ScopeId id{};
  StatedRow row;
  for (db::Figures f;
       select.next(id, row.position, row.depth, row.categories, f.coverage, f.max_time, f.wall_time,
                   f.threads, f.dev_coverage, f.dev_wall);) {
    row.own_coverage = f.coverage.value_or(0);
    ScopeTimes& times = measured.scopes[id];
    times.tally.state(f);
    times.stated = row;
    const Scope& scope = code.scopes.at(id);
    if (auto& function = measured.scopes[scope.function].stated; function && scope.depth > 0) {
      function->own_coverage = std::max(0.0, function->own_coverage - row.own_coverage);
    }
    if (scope.source_loop) {
      measured.source_loops[*scope.source_loop] = {.tally = times.tally, .stated = id};
    }
  }
}

}  // namespace

void CategoryTimes::add(const CategoryTimes& other) {
  for (std::size_t index = 0; index < times_.size(); ++index) times_[index] += other.times_[index];
}

std::vector<std::pair<db::Category, Duration>> CategoryTimes::ranked() const {
  std::vector<std::pair<db::Category, Duration>> found;
  for (std::size_t index = 0; index < times_.size(); ++index) {
    if (times_[index] > Duration::zero()) {
      found.emplace_back(static_cast<db::Category>(index), times_[index]);
    }
  }
  std::stable_sort(found.begin(), found.end(),
                   [](const auto& a, const auto& b) { return a.second > b.second; });
  return found;
}

std::string CategoryTimes::text() const {
  Duration total{};
  for (const Duration time : times_) total += time;
  std::string text;
  for (const auto& [category, time] : ranked()) {
    text += fmt::format("{}{} (%): {:.2f}", text.empty() ? "" : " ", db::name_of(category),
                        percent(time, total));
  }
  return text;
}

double Measured::selected_share(const Thread& thread, db::ContextId leaf) const {
  if (run.under.empty()) return 1;
  const auto process = selected.find(thread.process);
  if (process == selected.end()) return 0;
  const auto found = process->second.find(leaf);
  return found == process->second.end() ? 0 : found->second;
}

Duration Measured::selected_time(const Thread& thread, db::ContextId leaf, Duration time) const {
  if (run.under.empty()) return time;
  return Duration(std::llround(selected_share(thread, leaf) * static_cast<double>(time.count())));
}

const ScopeTimes& Measured::of(db::ScopeId scope) const {
  static const ScopeTimes kNone;
  const auto found = scopes.find(scope);
  return found == scopes.end() ? kNone : found->second;
}

Analysis::Analysis(const db::Profile& source, std::vector<Run> selected, bool keep_by_thread)
    : profile(source), code(source.database()), runs(selected.size()) {
  for (std::size_t index = 0; index < runs.size(); ++index) {
    runs[index].run = std::move(selected[index]);
  }
  calls::narrow_to_function(profile, runs);
  for (Measured& measured : runs) {
    if (measured.run.basis == Basis::kFigures) read_stated(profile.database(), code, measured);
    Measurer measurer(profile.database(), code, measured, keep_by_thread);
    for (const Thread& thread : measured.run.threads) measurer.add(thread);
  }
}

}  // namespace nestprof::aggregate
