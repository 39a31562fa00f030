#include "aggregate/tables/functions.h"

#include <map>
#include <variant>

#include "aggregate/tables/fields.h"
#include "aggregate/tables/ranking.h"

namespace nestprof::aggregate {
namespace {

using enum Unit;
using enum Shown;
using Key = std::variant<db::ScopeId, db::Category>;

std::map<Key, Tally> tallies_of(const CodeIndex& code, const Measured& measured) {
  std::map<Key, Tally> tallies;
  for (const auto& [id, times] : measured.scopes) {
    if (code.scopes.at(id).depth > 0) continue;
    // Stated figures do not add up to those of a runtime, so its functions stay apart.
    if (times.stated && times.tally.max_time() > Duration::zero()) tallies[id] = times.tally;
    if (times.tally.time() == Duration::zero()) continue;
    const db::Category mostly = times.categories.ranked().front().first;
    if (runtime_name(mostly).empty()) tallies[id] = times.tally;
  }
  const Run& run = measured.run;
  for (std::size_t index = 0; index < run.threads.size(); ++index) {
    for (const auto& [category, time] : measured.thread_categories[index].ranked()) {
      if (runtime_name(category).empty()) continue;
      tallies[category].add(run.workload, run.threads[index].load, 0, time);
    }
  }
  return tallies;
}

HotFunction named(const CodeIndex& code, const Key& key) {
  if (const auto* id = std::get_if<db::ScopeId>(&key)) {
    const Scope& scope = code.scopes.at(*id);
    return {.name = scope.name, .module = scope.module};
  }
  return {.name = std::string(runtime_name(std::get<db::Category>(key)))};
}

struct Item {
  const HotFunction& function;
  Statistics statistics;
};

std::vector<Field<Item>> fields() {
  std::vector<Field<Item>> all = {
      {{"name", "Function", "", kNone, kAlways, "A function, or all the time in a runtime."},
       [](const Item& i) { return cell(i.function.name); }},
      {{"module", "Module", "", kNone, kAlways, "The program or library that holds the code."},
       [](const Item& i) { return cell(i.function.module); }},
  };
  add_statistics(all);
  return all;
}

}  // namespace

std::string_view runtime_name(db::Category category) {
  if (category == db::Category::kOmp) return "[OpenMP waits and overhead]";
  if (category == db::Category::kMpi) return "[MPI calls]";
  return category == db::Category::kCuda ? "[CUDA calls]" : "";
}

std::vector<HotFunction> hottest_functions(const Analysis& analysis, std::size_t most) {
  std::vector<std::map<Key, Tally>> runs;
  Ranking<Key> ranking;
  for (const Measured& measured : analysis.runs) {
    runs.push_back(tallies_of(analysis.code, measured));
    for (const auto& [key, tally] : runs.back()) ranking.add(key, tally.max_time());
  }
  std::vector<HotFunction> functions;
  for (const Key& key : ranking.top(most)) {
    HotFunction& function = functions.emplace_back(named(analysis.code, key));
    for (auto& tallies : runs) function.tallies.push_back(tallies[key]);
  }
  return functions;
}

Table hottest_functions_table(const Analysis& analysis, std::size_t most) {
  TableBuilder<Item> builder({"functions", "Hottest functions"}, fields());
  const std::vector<HotFunction> functions = hottest_functions(analysis, most);
  for (std::size_t index = 0; index < analysis.runs.size(); ++index) {
    const Run& run = analysis.runs[index].run;
    for (std::size_t place = 0; place < functions.size(); ++place) {
      const HotFunction& function = functions[place];
      Statistics statistics = function.tallies[index].statistics(run.workload);
      const bool is_known = run.basis != Basis::kFigures && run.basis != Basis::kEvents;
      if (!is_known && !statistics.stated) statistics.stated.emplace();
      builder.add({.run = run.number, .identity = std::to_string(place)}, {function, statistics});
    }
  }
  Table table = builder.finish();
  std::vector<std::string> keys{"name", "module", "coverage", "max_time"};
  if (analysis.runs.size() == 1) {
    keys.emplace_back("threads");
    if (analysis.runs.front().run.basis != Basis::kFigures) keys.emplace_back("imbalance");
  }
  keep_columns(table, keys);
  return table;
}

}  // namespace nestprof::aggregate
