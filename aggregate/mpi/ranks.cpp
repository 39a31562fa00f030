#include "aggregate/mpi/ranks.h"

#include <algorithm>

namespace nestprof::aggregate::mpi {
namespace {

using Sites = std::unordered_map<db::ContextId, Site>;

bool has_mpi_time(const Measured& measured) {
  CategoryTimes categories = measured.categories;
  return categories[db::Category::kMpi] > Duration::zero();
}

void add_thread(Rank& rank, const Thread& thread, const std::vector<LeafTime>& leaves,
                const Sites& sites) {
  const bool is_main = thread.tid == thread.pid;
  CategoryTimes sampled;
  Duration all{};
  Duration in_calls{};
  for (const auto& [context, leaf, time] : leaves) {
    all += time;
    sampled[leaf->category] += time;
    if (leaf->category != db::Category::kMpi) continue;
    const Site& site = sites.at(context);
    const bool has_no_call = site.function == kProgressThreads;
    // On the main thread, that is a library's constructor.
    rank.sites[has_no_call && is_main ? Site{std::string(kUnnamed)} : site] += time;
    if (is_main || !has_no_call) in_calls += time;
  }
  rank.in_calls += in_calls;
  if (in_calls > Duration::zero()) rank.callers.insert(thread.process);

  // The view `_mpi_free` has the same rule. A progress thread's time in the kernel is MPI's too.
  const Duration in_mpi = sampled[db::Category::kMpi];
  const Duration spinning = is_main ? Duration::zero() : sampled[db::Category::kOmp];
  const bool only_serves_mpi = !is_main && 2 * in_mpi > all;
  rank.outside =
      std::max(rank.outside, (only_serves_mpi ? all : thread.load.cpu_time) - in_mpi - spinning);

  const bool calls_mpi = is_main || in_calls > Duration::zero();
  if (!calls_mpi && only_serves_mpi) return;  // a progress thread
  const Duration idle = in_mpi + (calls_mpi ? Duration::zero() : spinning);
  if (rank.busiest == nullptr || all - idle > rank.work) {
    rank.busiest = &thread;
    rank.work = all - idle;
  }
}

std::vector<World> read_worlds(const Analysis& analysis, const Measured& measured) {
  if (!has_mpi_time(measured)) return {};
  const Sites sites = sites_of_leaves(analysis);
  std::vector<World> worlds;
  const Thread* last = nullptr;
  for (const Thread& thread : measured.run.threads) {
    // A script and its tools have no rank, and are no part of the world that it starts.
    if (last == nullptr || thread.load.phase != last->load.phase || thread.step != last->step ||
        (thread.process != last->process && !(thread.rank && last->rank))) {
      worlds.push_back({thread.load.phase, thread.step});
    }
    std::vector<Rank>& ranks = worlds.back().ranks;
    if (ranks.empty() || ranks.back().number != thread.rank) ranks.push_back({thread.rank});
    add_thread(ranks.back(), thread, sampled_leaves(analysis, measured, thread), sites);
    last = &thread;
  }
  return worlds;
}

}  // namespace

Duration World::in_calls() const {
  Duration total{};
  for (const Rank& rank : ranks) total += rank.in_calls;
  return total;
}

bool World::has_several_launches() const {
  return std::ranges::any_of(ranks, [](const Rank& rank) { return rank.callers.size() > 1; });
}

std::vector<LeafTime> sampled_leaves(const Analysis& analysis, const Measured& measured,
                                     const Thread& thread) {
  struct Query {
    db::Statement select;
  };
  auto& [select] = measured.once<Query>([&] {
    return Query{analysis.profile.database().prepare(
        "SELECT context_id, time FROM sample WHERE thread_id = ? AND samples > 0")};
  });
  select.with(thread.id);
  std::vector<LeafTime> leaves;
  for (LeafTime row; select.next(row.context, row.time);) {
    row.time = measured.selected_time(thread, row.context, row.time);
    if (row.time == Duration::zero()) continue;
    row.leaf = &analysis.code.leaves.at(row.context);
    leaves.push_back(row);
  }
  return leaves;
}

const std::vector<World>& worlds_of(const Analysis& analysis, const Measured& measured) {
  return measured.once<std::vector<World>>([&] { return read_worlds(analysis, measured); });
}

}  // namespace nestprof::aggregate::mpi
