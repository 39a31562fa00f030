#pragma once

#include <map>
#include <memory>
#include <set>
#include <vector>

#include "collector/environment.h"
#include "collector/event_log.h"
#include "collector/ledger_reader.h"
#include "collector/thread.h"

namespace nestprof::collector {

// One process of the job, through all the programs that it runs by exec.
class Process {
 public:
  // `last_id` numbers the threads and accounts of the whole part.
  Process(db::part::Process row, ModuleCache& modules, Tally& tally, TimeBins& bins,
          EventLog& events, std::int64_t& last_id);

  db::part::ProcessId id() const { return row_.id; }
  bool needs_polling() const;
  Duration cpu_time() const;
  const std::vector<db::part::Variable>& variables() const { return variables_; }

  // Notes what it now runs. The threads of the program before are gone, except for the main one.
  void start_program(const Environment& environment, bool in_step);
  void read_mappings() { space_.refresh(); }

  // The thread with this state is about to call exec, or has come back from it.
  void expect_exec(const wire::ThreadState& state);
  void forget_exec() { exec_tid_.reset(); }

  // The thread that sent this state: a new one, if its id was that of one that has ended.
  Thread& start_thread(const wire::ThreadState& state);
  void end_thread(const wire::ThreadState& state);

  // Does nothing unless --counters has asked for events that are sampled.
  void sample_events(Thread& thread, RingBudget& budget, EventLoop& loop);

  // What the program itself has asked for, if anything.
  std::optional<bool> asked_to_collect() const { return asked_to_collect_; }
  void ask_to_collect(std::optional<bool> on) { asked_to_collect_ = on; }
  void set_collecting(bool on);

  // False if `file` is no ledger.
  bool attach_ledger(const Descriptor& file);
  std::int64_t dropped_events() const;

  void drain();

  // Drains, and no longer trusts the mappings.
  void sync();

  // Brings times and memory up to date, and finds threads that did not announce themselves.
  void update_from_proc();
  void end(db::part::Fate fate);
  void take(db::part::Rows& rows);

 private:
  Thread& add_thread(pid_t tid, Duration cpu_time);
  void follow_exec();
  void find_new_accounts();
  void drain_events(bool is_last);
  void add_event(LedgerReader& ledger, std::uint64_t account, const wire::Event& event);
  bool was_collecting(Duration moment) const;

  db::part::Process row_;
  AddressSpace space_;
  Tally* tally_;
  TimeBins* bins_;
  EventLog* events_;
  db::part::LostEvents lost_events_{row_.id};  // but for those that the ledgers count
  std::int64_t* last_id_;
  std::vector<db::part::Variable> variables_;
  std::vector<EventGroup> sampled_groups_;
  EventTally event_tally_{row_.id, space_, *tally_, *last_id_};
  std::map<pid_t, std::unique_ptr<Thread>> threads_;
  std::map<pid_t, pid_t> outer_tids_;  // only for a process in a pid namespace of its own
  std::set<db::part::ThreadId> just_gone_;
  std::vector<std::unique_ptr<Thread>> gone_;
  std::optional<pid_t> exec_tid_;  // until the new program announces itself
  std::optional<bool> asked_to_collect_;
  bool is_collecting_ = true;
  std::vector<Duration> switches_;                      // when that changed, on the monotonic clock
  std::map<pid_t, db::part::ThreadId> thread_ids_;      // by the tid that the process knows
  std::vector<std::unique_ptr<LedgerReader>> ledgers_;  // one for each program that it has run
};

}  // namespace nestprof::collector
