#include "collector/process.h"

#include <algorithm>

#include "collector/clock.h"
#include "collector/words.h"
#include "inject/counters/threads.h"

namespace nestprof::collector {
namespace {

// A thread with less may be about to announce itself.
constexpr Duration kLeastTimeOfStrayThread = std::chrono::milliseconds(20);

}  // namespace

Process::Process(db::part::Process row, ModuleCache& modules, Tally& tally, TimeBins& bins,
                 EventLog& events, std::int64_t& last_id)
    : row_(std::move(row)),
      space_(row_.pid, modules),
      tally_(&tally),
      bins_(&bins),
      events_(&events),
      last_id_(&last_id) {}

bool Process::needs_polling() const {
  if (!ledgers_.empty() && ledgers_.back()->trace() != nullptr) return true;
  return std::any_of(threads_.begin(), threads_.end(),
                     [](const auto& entry) { return entry.second->needs_polling(); });
}

Duration Process::cpu_time() const {
  Duration total{};
  for (const auto& [tid, thread] : threads_) total += thread->cpu_time();
  return total;
}

void Process::start_program(const Environment& environment, bool in_step) {
  follow_exec();
  forget_exec();
  find_new_accounts();
  // The main thread's ring goes last: its exec record makes later lookups use the new program.
  for (const auto& [tid, thread] : threads_) {
    if (tid == row_.pid) continue;
    thread->note_return();
    thread->end();
  }
  drain();
  drain_events(true);
  space_.mark_stale();
  row_.command = shell_line(procfs::arguments(row_.pid));
  if (const auto rank = environment.rank(in_step)) row_.rank = rank;
  variables_ = environment.allowed();
  sampled_groups_ = sampled_groups(environment.get(inject::kCountersVariable).value_or(""));
}

void Process::expect_exec(const wire::ThreadState& state) {
  find_new_accounts();
  if (threads_.size() > 1) update_from_proc();
  exec_tid_ = start_thread(state).tid();
}

// A thread that calls exec replaces the main one, and takes its id but not its CPU time.
void Process::follow_exec() {
  if (!exec_tid_ || *exec_tid_ == row_.pid || procfs::task(row_.pid, *exec_tid_)) return;
  auto heir = threads_.extract(*exec_tid_);
  exec_tid_ = row_.pid;
  if (!heir) return;
  auto& main_thread = threads_[row_.pid];
  if (main_thread) {
    main_thread->note_return();
    main_thread->end();
    gone_.push_back(std::move(main_thread));
  }
  main_thread = std::move(heir.mapped());
  main_thread->renumber(row_.pid);
}

Thread& Process::add_thread(pid_t tid, Duration cpu_time) {
  auto& thread = threads_[tid];
  if (thread) gone_.push_back(std::move(thread));
  const Timestamp start = now() - cpu_time;
  const db::part::Thread row{.id = static_cast<db::part::ThreadId>(++*last_id_),
                             .process_id = row_.id,
                             .tid = tid,
                             .engine = "none",
                             .started_at = start,
                             .seen_at = start};
  thread = std::make_unique<Thread>(row, row_.pid, space_, *tally_, *bins_);
  if (!is_collecting_) thread->pause();
  return *thread;
}

Thread& Process::start_thread(const wire::ThreadState& state) {
  pid_t tid = state.tid;
  if (state.pid != row_.pid) {
    tid = outer_tids_[state.tid] = procfs::outer_tid(row_.pid, state.tid).value_or(state.tid);
  }
  const auto known = threads_.find(tid);
  Thread& thread = known != threads_.end() && !known->second->has_ended()
                       ? *known->second
                       : add_thread(tid, Duration(state.cpu_nanoseconds));
  thread.update(state);
  thread_ids_[state.tid] = thread.id();
  return thread;
}

void Process::end_thread(const wire::ThreadState& state) {
  // It may have had no descriptor to announce itself with.
  if (state.pid == row_.pid && !threads_.contains(state.tid) && !thread_ids_.contains(state.tid)) {
    start_thread(state);
  }
  const auto outer = outer_tids_.extract(state.tid);
  const auto known = threads_.find(outer ? outer.mapped() : state.tid);
  if (known == threads_.end()) return;
  known->second->update(state);
  known->second->note_return();
  known->second->end();
}

void Process::sample_events(Thread& thread, RingBudget& budget, EventLoop& loop) {
  if (sampled_groups_.empty()) return;
  thread.sample_events(
      std::make_unique<EventSampler>(thread.tid(), sampled_groups_, event_tally_, budget), loop);
}

void Process::drain() {
  for (const auto& [tid, thread] : threads_) thread->drain();
  drain_events(false);
}

void Process::drain_events(bool is_last) {
  if (ledgers_.empty() || ledgers_.back()->trace() == nullptr) return;
  LedgerReader& ledger = *ledgers_.back();
  std::vector<std::pair<std::uint64_t, wire::Event>> events;
  const auto receive = [&](std::uint64_t account, const wire::Event& event) {
    events.emplace_back(account, event);
  };
  is_last ? ledger.trace()->drain_last(receive) : ledger.trace()->drain(receive);
  // So that the limit ends all threads' events at one moment.
  std::ranges::stable_sort(events, {}, [](const auto& entry) { return entry.second.end; });
  for (const auto& [account, event] : events) add_event(ledger, account, event);
}

// An event comes after its end, and a GPU's much later, so it goes by its start.
bool Process::was_collecting(Duration moment) const {
  return (std::upper_bound(switches_.begin(), switches_.end(), moment) - switches_.begin()) % 2 ==
         0;
}

void Process::add_event(LedgerReader& ledger, std::uint64_t account, const wire::Event& event) {
  const Duration start(event.start);
  if (!was_collecting(start)) return;
  if (events_->is_full()) {
    ++lost_events_.past_limit;
    return;
  }
  const db::part::Account* row = ledger.account_of_event(account);
  if (row == nullptr) {
    find_new_accounts();
    row = ledger.account_of_event(account);
  }
  if (row == nullptr || event.start <= 0 || event.end < event.start) {
    ++lost_events_.dropped;
    return;
  }
  const auto thread = thread_ids_.find(event.tid);
  events_->add({row->id, static_cast<int>(event.kind),
                thread == thread_ids_.end() ? row->thread_id : thread->second,
                time_of_day(start) - events_->origin(), Duration(event.end) - start, event.device,
                event.stream, event.correlation, event.bytes});
}

void Process::set_collecting(bool on) {
  if (on == is_collecting_) return;
  if (!threads_.empty()) update_from_proc();
  find_new_accounts();
  is_collecting_ = on;
  switches_.push_back(monotonic_now());
  for (const auto& [tid, thread] : threads_) on ? thread->resume() : thread->pause();
  for (const auto& ledger : ledgers_) ledger->set_paused(!on);
}

bool Process::attach_ledger(const Descriptor& file) {
  auto ledger = LedgerReader::open(file);
  if (!ledger) return false;
  ledger->set_paused(!is_collecting_);
  ledgers_.push_back(std::move(ledger));
  space_.refresh();  // the runtime may have come by dlopen, and the process may be killed
  return true;
}

std::int64_t Process::dropped_events() const {
  std::int64_t count = 0;
  for (const auto& ledger : ledgers_) count += ledger->dropped();
  return count;
}

void Process::find_new_accounts() {
  if (ledgers_.empty()) return;
  space_.allow_refresh();
  ledgers_.back()->find_new([&](db::part::Account& row, pid_t tid, auto return_addresses) {
    row.id = ++*last_id_;
    row.process_id = row_.id;
    if (const auto thread = thread_ids_.find(tid); thread != thread_ids_.end()) {
      row.thread_id = thread->second;
    }
    Stack sites;
    for (const std::uint64_t address : return_addresses) {
      sites.frames.push_back(space_.locate(address - 1).value_or(CodeLocation{}));
    }
    if (!sites.frames.empty()) row.frame_id = tally_->frame_of(sites);
  });
}

void Process::sync() {
  find_new_accounts();
  drain();
  space_.mark_stale();
}

void Process::update_from_proc() {
  follow_exec();
  for (const pid_t tid : procfs::thread_ids(row_.pid)) {
    if (threads_.contains(tid)) continue;
    const auto task = procfs::task(row_.pid, tid);
    if (task && task->cpu_time >= kLeastTimeOfStrayThread) add_thread(tid, task->cpu_time);
  }
  for (auto entry = threads_.begin(); entry != threads_.end();) {
    Thread& thread = *entry->second;
    if (!thread.update_from_proc()) thread.end();
    // One that has just gone stays for a round, since its last message may still be on the way.
    if (thread.has_ended() && !procfs::task(row_.pid, entry->first) &&
        !just_gone_.insert(thread.id()).second) {
      just_gone_.erase(thread.id());
      gone_.push_back(std::move(entry->second));
      entry = threads_.erase(entry);
    } else {
      ++entry;
    }
  }
  row_.peak_memory = std::max(row_.peak_memory, procfs::peak_memory(row_.pid));
  row_.seen_at = now();
}

void Process::end(db::part::Fate fate) {
  drain();
  // A static program, or one behind `env -i`, cannot tell us of its exit: silence is no crash.
  const auto main_thread = threads_.find(row_.pid);
  const bool is_mute =
      exec_tid_ || (main_thread != threads_.end() && main_thread->second->has_left_library());
  update_from_proc();
  drain_events(true);
  // For the list of libraries: those that came by dlopen and were never sampled are not known yet.
  if (fate == db::part::Fate::kExited) space_.refresh();
  for (const auto& [tid, thread] : threads_) thread->end();
  row_.fate = fate == db::part::Fate::kKilled && is_mute ? db::part::Fate::kExited : fate;
}

void Process::take(db::part::Rows& rows) {
  rows.processes.push_back(row_);
  find_new_accounts();
  for (const auto& ledger : ledgers_) ledger->take(rows.accounts);
  db::part::LostEvents lost = lost_events_;
  for (const auto& ledger : ledgers_) {
    if (const TraceReader* trace = ledger->trace()) lost.dropped += trace->dropped();
  }
  if (lost.past_limit + lost.dropped > 0) rows.lost_events.push_back(lost);
  event_tally_.take(rows);
  for (const auto& thread : gone_) thread->take(rows);
  gone_.clear();
  for (const auto& [tid, thread] : threads_) thread->take(rows);
}

}  // namespace nestprof::collector
