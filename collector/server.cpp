#include "collector/server.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <list>

#include "collector/descriptor_limit.h"
#include "collector/recorder.h"
#include "db/part/folder.h"

namespace nestprof::collector {
namespace {

using Clock = std::chrono::steady_clock;
using std::chrono::milliseconds;

// A timer's ring holds 32 samples, and the kernel delivers up to one each millisecond.
constexpr milliseconds kPollInterval{15};
constexpr milliseconds kCommitterPollInterval{1};

// A commit that takes longer has hung. Each command of a script would wait for it in vain.
constexpr std::chrono::seconds kLongestCommit{3};

// The process that started us may have been killed before it could connect.
constexpr std::chrono::seconds kPatienceForFirstClient{10};

// The start time keeps apart the parts of collectors that follow each other, as for `srun true`.
std::filesystem::path part_path(const wire::Settings& settings, const db::part::Node& node) {
  return db::part::part_file(
      settings.run_folder.data(),
      fmt::format("{}-{}-{:x}", node.host, node.step.empty() ? "main" : node.step,
                  node.started_at.time_since_epoch().count()));
}

class Server {
 public:
  Server(Descriptor listener, const wire::Settings& settings, const std::string& step)
      : listener_(std::move(listener)),
        commit_interval_(settings.commit_milliseconds),
        recorder_(settings, step, loop_),
        committer_(part_path(settings, recorder_.node())) {
    fcntl(listener_.get(), F_SETFL, O_NONBLOCK);
    listener_watch_ = loop_.watch(listener_.get(), [this](bool) { accept_all(); });
  }

  void run() {
    const auto give_up_at = Clock::now() + kPatienceForFirstClient;
    while (!has_had_request_ && Clock::now() < give_up_at) loop_.run_once(milliseconds(100));
    if (!has_had_request_) return;
    while (recorder_.has_clients()) {
      if (Clock::now() >= next_window_change_) next_window_change_ = recorder_.follow_window();
      commit_if_due();
      if (recorder_.has_clients()) loop_.run_once(time_to_wait());
      poll_if_due();
    }
    // Latecomers now start a collector of their own.
    listener_watch_.reset();
    listener_ = {};
    unread_.clear();
    committer_.submit(recorder_.take(true));
  }

 private:
  struct Unread {
    Connection connection;
    EventLoop::Watch watch;
  };

  void accept_all() {
    while (auto connection = Connection::accept(listener_.get())) {
      const auto entry = unread_.insert(unread_.end(), {std::move(*connection)});
      entry->watch =
          loop_.watch(entry->connection.descriptor(), [this, entry](bool) { read(entry); });
      // The rest stay in the queue, and come one for each that is read.
      if (!can_keep(entry->connection.descriptor(), Need::kOptional)) return;
    }
  }

  void read(std::list<Unread>::iterator entry) {
    entry->watch.reset();
    Connection connection = std::move(entry->connection);
    unread_.erase(entry);
    if (auto request = connection.receive()) {
      recorder_.handle(std::move(connection), std::move(*request));
      has_had_request_ |= recorder_.has_clients();
      may_need_polling_ = true;
    }
  }

  bool is_in_trouble(Committer::State state) const {
    return state == Committer::State::kFailing ||
           (state == Committer::State::kWriting && Clock::now() > submitted_at_ + kLongestCommit);
  }

  milliseconds time_to_wait() {
    if (is_commit_due_ || recorder_.wants_commit()) {
      return is_in_trouble(committer_.state()) ? kPollInterval : kCommitterPollInterval;
    }
    const auto until_due =
        std::chrono::ceil<milliseconds>(std::min(next_commit_, next_window_change_) - Clock::now());
    return std::clamp(until_due, milliseconds(0),
                      may_need_polling_ ? kPollInterval : commit_interval_);
  }

  void poll_if_due() {
    if (Clock::now() < next_poll_) return;
    may_need_polling_ = recorder_.needs_polling();
    if (may_need_polling_) recorder_.drain();
    next_poll_ = Clock::now() + kPollInterval;
  }

  // While the committer is busy the recorder keeps counting in place, so nothing piles up.
  void commit_if_due() {
    if (Clock::now() >= next_commit_) {
      recorder_.update_from_proc();
      next_commit_ = Clock::now() + commit_interval_;
      is_commit_due_ = true;
    }
    if (!is_commit_due_ && !recorder_.wants_commit()) return;
    const Committer::State state = committer_.state();
    if (state == Committer::State::kIdle) {
      committer_.submit(recorder_.take(false));
      submitted_at_ = Clock::now();
      is_commit_due_ = false;
    } else if (is_in_trouble(state)) {
      recorder_.release_waiting();
    }
  }

  EventLoop loop_;
  Descriptor listener_;
  EventLoop::Watch listener_watch_;
  std::list<Unread> unread_;
  milliseconds commit_interval_;
  Recorder recorder_;
  Committer committer_;
  Clock::time_point next_commit_ = Clock::now() + commit_interval_;
  Clock::time_point submitted_at_;
  Clock::time_point next_poll_;
  Clock::time_point next_window_change_;
  bool may_need_polling_ = false;  // asking every thread at each wake-up would cost too much
  bool is_commit_due_ = false;
  bool has_had_request_ = false;
};

}  // namespace

void serve(Descriptor listener, const wire::Settings& settings, const std::string& step) {
  Server(std::move(listener), settings, step).run();
}

}  // namespace nestprof::collector
