#pragma once

#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "collector/gpu_tracker.h"
#include "collector/unwind/unwinder.h"
#include "db/part/records.h"

namespace nestprof::collector {

// Counts samples by thread and stack, so that its size follows the code touched, not the duration.
class Tally {
 public:
  // Returns the innermost frame.
  db::part::FrameId add(db::part::ThreadId thread, const Stack& stack, Duration time);

  // Enters a stack without counting it.
  db::part::FrameId frame_of(const Stack& stack);

  // One frame for all that have this one's callers and, as far as unwinding tells, its function.
  db::part::FrameId function_of(db::part::FrameId sampled, const CodeLocation& location);

  GpuTracker& gpus() { return gpus_; }

  // Moves into `rows` the frames and counts that are new since the last call.
  void take(db::part::Rows& rows);

  // The modules that stacks have passed through for the first time since the last call.
  std::vector<const Module*> take_new_modules() { return std::exchange(new_modules_, {}); }

 private:
  struct Key {
    std::int64_t owner;  // of a frame, its parent; of a count, its thread
    const Module* module;
    std::uint64_t place;  // of a frame, its address; of a count, its frame

    bool operator==(const Key&) const = default;
  };
  struct KeyHash {
    std::size_t operator()(const Key& key) const noexcept;
  };

  db::part::FrameId frame(std::optional<db::part::FrameId> parent, const CodeLocation& location,
                          std::size_t depth);

  std::unordered_map<Key, db::part::FrameId, KeyHash> frames_;
  std::unordered_map<Key, db::part::Sample, KeyHash> counts_;
  std::unordered_map<Key, db::part::FrameId, KeyHash> functions_;
  // The last frame at each depth. A thread's samples come together, and share their outer frames.
  std::vector<std::pair<Key, db::part::FrameId>> recent_;
  std::vector<std::int64_t> parents_;  // of each frame, as Key::owner
  std::vector<db::part::Frame> new_frames_;
  std::unordered_set<const Module*> modules_;
  std::vector<const Module*> new_modules_;
  GpuTracker gpus_;
};

}  // namespace nestprof::collector
