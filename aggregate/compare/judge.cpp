#include "aggregate/compare/judge.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "aggregate/compare/events.h"
#include "aggregate/compare/pace.h"

namespace nestprof::aggregate::compare {
namespace {

// Of a second opinion on a row that has passed the strict test already.
constexpr double kWitnessRisk = 0.05;
// Fewer samples than this may be missing from the other build by chance.
constexpr double kTellingSamples = 8;
// Of the risk. The other rows share the rest by their size, so large ones are judged most keenly.
constexpr double kRunsShare = 0.2;
constexpr double kLeastWeight = 0.1;
constexpr double kEchoTolerance = 0.02;

double all_bytes(const Build& build) {
  const auto all = std::ranges::find(build.items, kAllTransfers, &Item::name);
  return all == build.items.end() ? 0 : mean(all->bytes);
}

// To other rows, from both builds.
struct Links {
  std::set<std::size_t> parents;
  std::set<std::size_t> children;
  std::set<std::size_t> callees;
  std::set<std::size_t> givers;  // its callers, and the functions that it traded a loop with
};

class Judge {
 public:
  Judge(const Build& base, const Build& now, const Matches& matches, const Limits& limits)
      : base_(base), now_(now), limits_(limits) {
    std::vector<std::size_t> row_of_now(now.items.size());
    for (std::size_t index = 0; index < base.items.size(); ++index) {
      const std::optional<std::size_t> partner = matches.of_base[index];
      if (partner) row_of_now[*partner] = index;
      add_row(&base.items[index], partner ? &now.items[*partner] : nullptr);
    }
    for (std::size_t index = 0; index < now.items.size(); ++index) {
      if (matches.of_now[index]) continue;
      row_of_now[index] = rows_.size();
      add_row(nullptr, &now.items[index]);
    }
    std::vector<std::size_t> row_of_base(base.items.size());
    std::iota(row_of_base.begin(), row_of_base.end(), 0);
    links_.resize(rows_.size());
    link(base, row_of_base);
    link(now, row_of_now);
    link_by_moved_loops();
  }

  Judgement run() {
    std::vector<Sides> timed;
    double tested_weight = 0;
    for (const Change& row : rows_) {
      if (!row.matters || row.base == nullptr || row.now == nullptr) continue;
      if (only_loop_of(row) != nullptr) continue;  // that is one test, not two
      if (row.item().kind != Kind::kRun) tested_weight += std::max(row.weight, kLeastWeight);
      if (row.item().kind != Kind::kData) timed.push_back(row.sides);
    }
    noise_ = Noise(timed);
    for (Change& row : rows_) {
      const double share = std::max(row.weight, kLeastWeight) / std::max(tested_weight, 100.0);
      row.risk =
          limits_.risk * (row.item().kind == Kind::kRun ? kRunsShare : (1 - kRunsShare) * share);
    }
    for (std::size_t index = 0; index < rows_.size(); ++index) decide(index);
    for (Change& row : rows_) {
      const Change* loop = row.matters ? only_loop_of(row) : nullptr;
      row.is_echo = loop != nullptr && loop->verdict == row.verdict;
    }
    std::erase_if(rows_, [](const Change& row) {
      return row.item().is_sampled() && mean(row.sides.base) + mean(row.sides.now) == 0;
    });
    return {std::move(rows_)};
  }

 private:
  void link(const Build& build, const std::vector<std::size_t>& row_of) {
    for (std::size_t index = 0; index < build.items.size(); ++index) {
      const std::size_t row = row_of[index];
      for (const std::size_t parent : build.items[index].parents) {
        links_[row].parents.insert(row_of[parent]);
        links_[row_of[parent]].children.insert(row);
      }
      for (const std::size_t caller : build.items[index].callers) {
        links_[row].givers.insert(row_of[caller]);
        links_[row_of[caller]].callees.insert(row);
      }
    }
  }

  void link_by_moved_loops() {
    for (const Change& row : rows_) {
      if (row.base == nullptr || row.now == nullptr || row.item().kind != Kind::kLoop ||
          row.base->function == row.now->function) {
        continue;
      }
      const auto from = function_row(row.base->function);
      const auto to = function_row(row.now->function);
      if (!from || !to) continue;
      links_[*from].givers.insert(*to);
      links_[*to].givers.insert(*from);
    }
  }

  std::optional<std::size_t> function_row(const std::string& name) const {
    const auto row = std::ranges::find_if(rows_, [&](const Change& other) {
      return other.item().kind == Kind::kFunction && other.item().function == name;
    });
    return row != rows_.end() ? std::optional<std::size_t>(row - rows_.begin()) : std::nullopt;
  }

  void add_row(const Item* base, const Item* now) {
    const double weight = std::max(weight_in(base_, base), weight_in(now_, now));
    Change row{base, now, sides_of(base_, base, now_, now), weight};
    row.matters = weight >= limits_.min_coverage || row.item().kind == Kind::kRun;
    rows_.push_back(std::move(row));
  }

  // The loop that has next to all of a function's time, in both builds.
  const Change* only_loop_of(const Change& function) const {
    if (function.item().kind != Kind::kFunction) return nullptr;
    const auto is_all = [](const Series& part, const Series& whole) {
      return std::abs(mean(part) - mean(whole)) <= kEchoTolerance * mean(whole);
    };
    const auto loop = std::ranges::find_if(rows_, [&](const Change& row) {
      return row.matters && row.item().kind == Kind::kLoop &&
             row.item().function == function.item().function &&
             is_all(row.sides.base, function.sides.base) &&
             is_all(row.sides.now, function.sides.now);
    });
    return loop != rows_.end() ? &*loop : nullptr;
  }

  void decide_unmatched(Change& row) const {
    const Build& build = row.now != nullptr ? now_ : base_;
    const Build& other = row.now != nullptr ? base_ : now_;
    const double expected =
        mean(row.item().time) * static_cast<double>(std::min(build.runs.size(), other.runs.size()));
    if (row.item().is_sampled() && expected < kTellingSamples * std::max(build.step, other.step)) {
      row.note = "too few samples to tell whether the other build has it";
    } else {
      row.verdict = row.now != nullptr ? Verdict::kAdded : Verdict::kRemoved;
    }
  }

  void decide(std::size_t index) {
    Change& row = rows_[index];
    if (row.base == nullptr || row.now == nullptr) return decide_unmatched(row);
    const bool is_exact = row.base->is_exact && row.now->is_exact;
    const Estimate& estimate =
        row.estimate.emplace(row.sides, is_exact ? Noise::none() : noise_, pace_for(row, rows_));
    const double low = estimate.low(row.risk);
    const double high = estimate.high(row.risk);
    if (low > 0 && estimate.least_change() > limits_.threshold) {
      row.verdict = Verdict::kSlower;
    } else if (high < 0 && estimate.least_change() < -limits_.threshold) {
      row.verdict = Verdict::kFaster;
    } else {
      const bool is_close = low >= -limits_.threshold && high <= limits_.threshold;
      row.verdict = is_close ? Verdict::kSame : Verdict::kUnsure;
      return;
    }
    if (row.item().kind != Kind::kRun) cross_examine(index);
    if (row.verdict == Verdict::kFaster && now_.exit_code != 0) {
      row.verdict = Verdict::kUnsure;
      row.note = "the program ended with an error";
    }
  }

  // Whether a larger whole changed the same way, by at least half as much.
  bool bears_out(const Sides& whole, const Change& row, const Sides& pace = {},
                 double risk = kWitnessRisk) const {
    const Estimate estimate(whole, noise_, pace);
    const double loss = row.sides.loss();
    return whole.loss() / loss >= 0.5 &&
           (loss > 0 ? estimate.low(risk) > 0 : estimate.high(risk) < 0);
  }

  // A busy machine stretches all wall times at once, and only repeats show by how much.
  bool run_bears_out(const Change& row) const {
    const Sides& run = rows_[0].sides;
    return bears_out(run, row, {}, run.freedom() > 0 ? kWitnessRisk : rows_[0].risk);
  }

  // The same, or by enough to pass the threshold with the rest of the row's change gone elsewhere.
  bool kin_bear_out(const Sides& kin, const Change& row) const {
    const Sides pace = pace_for(row, rows_);
    const Estimate estimate(kin, noise_, pace);
    const double least = std::max(limits_.threshold / 100 * mean(row.sides.base),
                                  limits_.threshold / 100 * mean(kin.base));
    if (row.sides.loss() > 0 ? kin.loss() > least && estimate.low(row.risk) > 0
                             : kin.loss() < -least && estimate.high(row.risk) < 0) {
      return true;
    }
    return bears_out(kin, row, pace);
  }

  void cross_examine(std::size_t index) {
    Change& row = rows_[index];
    const Item& item = row.item();
    const auto doubt = [&](const char* note) {
      row.verdict = Verdict::kUnsure;
      row.note = note;
    };
    if (item.kind == Kind::kData) {
      if (item.is_indirect && (all_bytes(now_) - all_bytes(base_)) / row.sides.loss() < 0.5) {
        doubt("other clauses made up for it");
      }
      return;
    }
    if (item.kind == Kind::kKernel) return;
    const bool is_waiting = work_of({index}, item.kind).loss() / row.sides.loss() < 0.5;
    if (item.is_indirect || is_waiting) {
      if (run_bears_out(row) || function_bears_out(row)) return;
      return doubt("the whole run does not bear it out");
    }
    Sides kin = work_of(kin_of(index), item.kind);
    const Sides traded = work_of(trading_functions(index), Kind::kFunction);
    add(kin.base, traded.base);
    add(kin.now, traded.now);
    if (kin_bear_out(kin, row)) return;
    row.has_moved = true;
    doubt(item.kind == Kind::kLoop && traded.loss() == 0 ? "time may have moved within its nest"
                                                         : "time may have moved between functions");
    const Estimate together(kin, noise_);
    if (together.low(row.risk) >= -limits_.threshold &&
        together.high(row.risk) <= limits_.threshold) {
      row.verdict = Verdict::kSame;
    }
  }

  bool function_bears_out(const Change& region) const {
    if (region.item().kind != Kind::kRegion) return false;
    const auto function = function_row(region.item().function);
    return function && bears_out(work_of({*function}, Kind::kFunction), region);
  }

  // The functions nearby that changed the other way. A tail call hands a function's library time to
  // its caller, and an edit may move its code.
  std::set<std::size_t> trading_functions(std::size_t index) const {
    std::set<std::size_t> near{index};
    for (std::vector<std::size_t> open{index}; !open.empty();) {
      const std::size_t from = open.back();
      open.pop_back();
      for (const std::size_t to : links_[from].callees) {
        if (near.insert(to).second) open.push_back(to);
      }
    }
    near.insert(links_[index].givers.begin(), links_[index].givers.end());
    const bool has_lost = rows_[index].sides.loss() > 0;
    std::erase_if(near, [&](std::size_t other) {
      const Change& row = rows_[other];
      if (row.item().kind != Kind::kFunction) return true;
      const Estimate estimate(row.sides, noise_);
      return !is_emptied(row, has_lost) &&
             (has_lost ? estimate.high(kWitnessRisk) >= 0 : estimate.low(kWitnessRisk) <= 0);
    });
    return near;
  }

  // Whether next to all of its time is gone from the new build, or else from the base build.
  static bool is_emptied(const Change& row, bool in_new) {
    const double before = mean(row.sides.base);
    const double after = mean(row.sides.now);
    return in_new ? after * 20 < before : before * 20 < after;
  }

  // The rows that a compiler may move a row's time to or from: those around it and inside it, and
  // the loops nearby that only one build spends time in, as after fusion or unrolling.
  std::set<std::size_t> kin_of(std::size_t index) const {
    const Item& item = rows_[index].item();
    std::set<std::size_t> kin{index};
    for (const auto side : {&Links::parents, &Links::children}) {
      std::set<std::size_t> seen{index};
      for (std::vector<std::size_t> open{index}; !open.empty();) {
        const std::size_t from = open.back();
        open.pop_back();
        for (const std::size_t to : links_[from].*side) {
          const bool is_alike = rows_[to].item().kind == item.kind;
          if (is_alike || side == &Links::parents) kin.insert(to);
          if (is_alike && seen.insert(to).second) open.push_back(to);
        }
      }
    }
    if (item.kind != Kind::kLoop) return kin;
    const bool has_lost = rows_[index].sides.loss() > 0;
    const auto is_kin = [&](std::size_t other) { return kin.contains(other); };
    for (std::size_t known = 0; known != kin.size();) {
      known = kin.size();
      for (std::size_t other = 0; other < rows_.size(); ++other) {
        const Change& row = rows_[other];
        if (row.item().kind == Kind::kLoop && is_emptied(row, has_lost) &&
            (row.item().function == item.function ||
             std::ranges::any_of(links_[other].parents, is_kin))) {
          kin.insert(other);
        }
      }
    }
    return kin;
  }

  // Among loops, a function stands for its code outside loops.
  Sides work_of(const std::set<std::size_t>& indices, Kind kind) const {
    Sides sum{Series(base_.runs.size()), Series(now_.runs.size()), base_.step, now_.step};
    for (const std::size_t index : indices) {
      const Change& row = rows_[index];
      const Series Item::*part = row.item().kind == kind ? &Item::work : &Item::outside_loops;
      if (row.base != nullptr) add(sum.base, row.base->*part);
      if (row.now != nullptr) add(sum.now, row.now->*part);
    }
    return sum;
  }

  const Build& base_;
  const Build& now_;
  const Limits& limits_;
  std::vector<Change> rows_;
  std::vector<Links> links_;  // beside rows_
  Noise noise_{{}};
};

}  // namespace

std::optional<double> Change::seconds_lost() const {
  const auto is_untimed = [](const Item* side) { return side != nullptr && side->time.empty(); };
  if (is_untimed(base) || is_untimed(now)) return std::nullopt;
  return (now != nullptr ? mean(now->time) : 0) - (base != nullptr ? mean(base->time) : 0);
}

double weight_in(const Build& build, const Item* item) {
  if (item == nullptr) return 0;
  const double whole = item->kind == Kind::kData ? all_bytes(build)
                       : item->is_sampled()      ? build.profiled_time
                                                 : mean(build.items[0].time);
  return whole > 0 ? 100 * mean(item->cost()) / whole : 0;
}

Sides sides_of(const Build& base, const Item* in_base, const Build& now, const Item* in_now) {
  const Item& item = in_now != nullptr ? *in_now : *in_base;
  const bool is_sampled = item.is_sampled() || (item.kind == Kind::kRun && item.is_indirect);
  return {in_base != nullptr ? in_base->cost() : Series(base.runs.size()),
          in_now != nullptr ? in_now->cost() : Series(now.runs.size()), is_sampled ? base.step : 0,
          is_sampled ? now.step : 0};
}

Judgement judge(const Build& base, const Build& now, const Matches& matches, const Limits& limits) {
  return Judge(base, now, matches, limits).run();
}

}  // namespace nestprof::aggregate::compare
