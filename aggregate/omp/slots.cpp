#include "aggregate/omp/slots.h"

#include <set>

#include "inject/accounts/openmp.h"

namespace nestprof::aggregate::omp {
namespace {

struct Slot {
  db::ThreadId first{};
  Timestamp free_at;
};

// The regions of one process.
struct Teams {
  std::set<std::optional<db::ThreadId>> leaders;
  bool are_nested = false;
};

std::map<db::ProcessId, Teams> teams_of(std::span<const Account> accounts) {
  std::map<db::ProcessId, Teams> by_process;
  for (const Account& account : accounts) {
    if (!account.is<wire::OmpConstruct>() ||
        static_cast<wire::Construct>(account.row->variant) != wire::Construct::kParallel) {
      continue;
    }
    const auto region = account.as<wire::OmpConstruct>();
    Teams& teams = by_process[account.process];
    if (region.is_nested.value != 0) teams.are_nested = true;
    if (region.led_calls.value > 0) teams.leaders.insert(account.thread);
  }
  return by_process;
}

}  // namespace

std::map<db::ThreadId, db::ThreadId> first_holders(const db::Database& database,
                                                   std::span<const Account> accounts) {
  db::Statement select = database.prepare(
      "SELECT id, number, started_at, seen_at FROM thread JOIN omp_thread ON thread_id = id "
      "WHERE process_id = ? ORDER BY started_at, id");
  std::map<db::ThreadId, db::ThreadId> firsts;
  for (const auto& [process, teams] : teams_of(accounts)) {
    const bool is_one_team = teams.leaders.size() == 1 && !teams.are_nested;
    std::map<int, std::vector<Slot>> by_number;
    db::ThreadId thread{};
    int number = 0;
    select.with(process);
    for (Timestamp start, end; select.next(thread, number, start, end);) {
      // A thread that was dismissed may still be ending when its successor starts.
      const Timestamp middle = start + (end - start) / 2;
      std::vector<Slot>& slots = by_number[number];
      auto slot = std::ranges::find_if(slots, [&](const Slot& other) {
        return (is_one_team && number > 0) || other.free_at < middle;
      });
      if (slot == slots.end()) slot = slots.insert(slot, {thread});
      slot->free_at = end;
      firsts[thread] = slot->first;
    }
  }
  return firsts;
}

}  // namespace nestprof::aggregate::omp
