#pragma once

#include <condition_variable>
#include <deque>
#include <filesystem>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "collector/connection.h"
#include "collector/keeper.h"
#include "db/part/writer.h"

namespace nestprof::collector {

struct Commit {
  db::part::Rows rows;
  std::vector<const Module*> sampled;  // for the first time
  bool is_elsewhere = false;           // than the merge, perhaps
  bool has_lost_client = false;
  std::vector<Connection> waiting;  // answered afterwards, whether it worked or not

  // Hanging up instead would make `nestprof run` send its end again, and be recorded twice.
  void release_waiting();
};

// Writes the part on a thread of its own, so that a slow file system never stalls the draining.
// A commit that fails, as on a full disk, is tried again each second.
class Committer {
 public:
  enum class State { kIdle, kWriting, kFailing };

  explicit Committer(std::filesystem::path part);
  // Makes one last attempt at what it holds.
  ~Committer();
  Committer(const Committer&) = delete;
  Committer& operator=(const Committer&) = delete;

  State state();

  // Commits are written in order. One whose node is finished closes the part.
  void submit(Commit commit);

 private:
  void work();
  bool write(const Commit& commit);

  std::filesystem::path part_;
  Keeper keeper_{part_.parent_path()};
  std::optional<db::part::Writer> writer_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Commit> queue_;
  bool is_failing_ = false;
  bool is_stopping_ = false;
  std::thread thread_;
};

}  // namespace nestprof::collector
