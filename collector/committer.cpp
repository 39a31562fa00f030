#include "collector/committer.h"

#include <fmt/core.h>

#include "db/part/folder.h"

namespace nestprof::collector {
namespace fs = std::filesystem;
namespace {

// Other nodes may keep the same binary at the same time, so it appears by a rename.
void keep(const Module& module, const fs::path& part) {
  const fs::path kept = db::part::kept_binary(part.parent_path(), module.row().build_id);
  const fs::path copy = fs::path(part) += ".copy";
  std::error_code error;
  if (module.row().build_id.empty() || fs::exists(kept, error)) return;
  if (fs::copy_file(fmt::format("/proc/self/fd/{}", module.file().get()), copy, error)) {
    fs::rename(copy, kept, error);
  }
  fs::remove(copy, error);
}

}  // namespace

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
    for (const Module* module : commit.to_keep) keep(*module, part_);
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
