#include "collector/committer.h"

namespace nestprof::collector {
namespace fs = std::filesystem;

void Commit::release_waiting() {
  for (const Connection& client : waiting) client.answer(wire::Answer::kDone);
  waiting.clear();
}

Committer::Committer(fs::path part) : part_(std::move(part)), thread_([this] { work(); }) {}

Committer::~Committer() {
  {
    const std::lock_guard lock(mutex_);
    is_stopping_ = true;
  }
  changed_.notify_one();
  thread_.join();
}

Committer::State Committer::state() {
  const std::lock_guard lock(mutex_);
  if (queue_.empty()) return State::kIdle;
  return is_failing_ ? State::kFailing : State::kWriting;
}

void Committer::submit(Commit commit) {
  {
    const std::lock_guard lock(mutex_);
    queue_.push_back(std::move(commit));
  }
  changed_.notify_one();
}

bool Committer::write(const Commit& commit) {
  try {
    if (!writer_) {
      fs::create_directories(part_.parent_path());
      writer_.emplace(part_);
    }
    // First, since a merge that sees the rows looks for their binaries.
    for (const Module* module : commit.sampled) keeper_.add(*module, commit.is_elsewhere);
    keeper_.review(commit.has_lost_client);
    writer_->commit(commit.rows);
    if (commit.rows.node.finished) writer_.reset();
    return true;
  } catch (const std::runtime_error&) {
    return false;  // we hold no stream to say so; the part's missing end record will
  }
}

void Committer::work() {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [&] { return is_stopping_ || !queue_.empty(); });
    if (queue_.empty()) return;
    const bool is_last_attempt = is_stopping_;
    Commit& commit = queue_.front();
    lock.unlock();
    const bool written = write(commit);
    commit.release_waiting();
    lock.lock();
    is_failing_ = !written;
    if (written) {
      queue_.pop_front();
    } else if (is_last_attempt) {
      for (Commit& unwritten : queue_) unwritten.release_waiting();
      return;
    } else {
      changed_.wait_for(lock, std::chrono::seconds(1), [&] { return is_stopping_; });
    }
  }
}

}  // namespace nestprof::collector
