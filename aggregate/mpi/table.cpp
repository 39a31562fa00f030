#include "aggregate/mpi/table.h"

#include <fmt/core.h>

#include <set>

#include "aggregate/tables/fields.h"

namespace nestprof::aggregate::mpi {
namespace {

using enum Unit;
using enum Shown;

void add_world(SiteTimes& times, const World& world) {
  for (const Rank& rank : world.ranks) {
    const auto found = rank.sites.find(times.site);
    const Duration time = found == rank.sites.end() ? Duration::zero() : found->second;
    times.time.add(time);
    times.ranks += time > Duration::zero() ? 1 : 0;
    ++times.all_ranks;
    if (time < times.least) {
      times.least = time;
      times.least_rank = rank.number;
    }
  }
}

struct Item : SiteTimes {
  double coverage = 0;
};

std::vector<Field<Item>> fields() {
  return {
      {{"function", "MPI Function", "", kNone, kAlways,
        "Its C name. [truncated] is time in MPI whose stack did not reach the program's code."},
       [](const Item& i) { return cell(i.site.function); }},
      {{"place", "Where", "", kNone, kLabel, "The source line of the call."},
       [](const Item& i) { return cell(i.site.place()); }},
      {{"caller", "Caller", "", kNone, kAlways, "The program's function that made the call."},
       [](const Item& i) { return cell(i.site.caller); }},
      {{"file", "File", "", kNone, kData, "The source file of the call."},
       [](const Item& i) { return cell(i.site.file); }},
      {{"line", "Line", "", kNone, kData, "The line in it."},
       [](const Item& i) { return cell(i.site.line); }},
      {{"max_time", "Max {run} (s)", "", kSeconds, kAlways, "Its time on the rank with the most."},
       [](const Item& i) { return cell(i.time.max); }},
      {{"mean_time", "Mean {run} (s)", "", kSeconds, kAlways,
        "The mean over all ranks, those with no time here included."},
       [](const Item& i) { return cell(i.time.sum / i.all_ranks); }},
      {{"min_time", "Min {run} (s)", "", kSeconds, kAlways, "Its time on the rank with the least."},
       [](const Item& i) { return cell(i.least); }},
      {{"min_rank", "Least on Rank {run}", "Min Rank {run}", kNone, kIfRoom,
        "That rank. In a collective, it is the one that tends to come last."},
       [](const Item& i) { return i.all_ranks > 1 ? cell(i.least_rank) : Value{}; }},
      {{"ranks", "Ranks {run}", "", kNone, kIfRoom, "How many ranks have time here."},
       [](const Item& i) { return cell(i.ranks); }},
      {{"coverage", "Coverage {run} (%)", "", kPercent, kIfRoom, "Its share of all CPU time."},
       [](const Item& i) { return cell(i.coverage); }},
      {{"time", "Time {run} (s)", "", kSeconds, kIfRoom, "CPU time, summed over ranks."},
       [](const Item& i) { return cell(i.time.sum); }},
  };
}

}  // namespace

std::vector<SiteTimes> ranked_sites(const std::vector<World>& worlds) {
  std::map<Site, SiteTimes> found;
  for (const World& world : worlds) {
    std::set<Site> sites;
    for (const Rank& rank : world.ranks) {
      for (const auto& [site, time] : rank.sites) sites.insert(site);
    }
    for (const Site& site : sites) {
      add_world(found.try_emplace(site, SiteTimes{site}).first->second, world);
    }
  }
  std::vector<SiteTimes> ranked;
  ranked.reserve(found.size());
  for (auto& [site, times] : found) ranked.push_back(std::move(times));
  std::ranges::stable_sort(ranked, std::greater(), [](const SiteTimes& s) { return s.time.max; });
  return ranked;
}

Table sites_table(const Analysis& analysis, std::size_t most) {
  TableBuilder<Item> builder({"mpi", "MPI call sites"}, fields());
  bool is_cut = false;
  for (const Measured& measured : analysis.runs) {
    const Workload& workload = measured.run.workload;
    std::vector<SiteTimes> sites = ranked_sites(worlds_of(analysis, measured));
    is_cut = is_cut || sites.size() > most;
    sites.resize(std::min(most, sites.size()));
    for (const SiteTimes& times : sites) {
      const Site& site = times.site;
      const double coverage = workload.coverage(times.time.sum);
      builder.add({.run = measured.run.number,
                   .identity = fmt::format("{} {} {}:{}", site.function, site.caller, site.file,
                                           site.line.value_or(0)),
                   .weight = workload.weight(times.time.sum, times.time.max),
                   .own_coverage = coverage},
                  {times, coverage});
    }
  }
  Table table = builder.finish();
  if (is_cut) table.notes.emplace_back("--table mpi has the rest.");
  return table;
}

}  // namespace nestprof::aggregate::mpi
