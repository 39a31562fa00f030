#include "collector/tally.h"

namespace nestprof::collector {

using db::part::FrameId;

std::size_t Tally::KeyHash::operator()(const Key& key) const noexcept {
  return key.owner * 0x9e3779b97f4a7c15 + reinterpret_cast<std::uintptr_t>(key.module) * 31 +
         key.place;
}

FrameId Tally::frame(std::optional<FrameId> parent, const CodeLocation& location,
                     std::size_t depth) {
  const Key key{parent ? static_cast<std::int64_t>(*parent) : -1, location.module,
                location.address.value};
  if (depth < recent_.size() && recent_[depth].first == key) return recent_[depth].second;
  const auto [entry, is_new] = frames_.try_emplace(key, static_cast<FrameId>(frames_.size() + 1));
  if (is_new) {
    parents_.push_back(key.owner);
    new_frames_.push_back({entry->second, parent, std::nullopt, location.address});
    if (location.module != nullptr) {
      new_frames_.back().module_id = location.module->row().id;
      if (modules_.insert(location.module).second) new_modules_.push_back(location.module);
    }
  }
  if (depth == recent_.size()) recent_.emplace_back();
  recent_[depth] = {key, entry->second};
  return entry->second;
}

FrameId Tally::frame_of(const Stack& stack) {
  std::optional<FrameId> node;
  if (!stack.reaches_root) node = FrameId::kTruncated;
  for (std::size_t depth = 0; depth < stack.frames.size(); ++depth) {
    node = frame(node, stack.frames[stack.frames.size() - 1 - depth], depth);
  }
  return node.value_or(FrameId::kTruncated);
}

FrameId Tally::add(db::part::ThreadId thread, const Stack& stack, Duration time) {
  const FrameId leaf = frame_of(stack);
  const Key key{static_cast<std::int64_t>(thread), nullptr, static_cast<std::uint64_t>(leaf)};
  db::part::Sample& count = counts_.try_emplace(key, db::part::Sample{thread, leaf}).first->second;
  ++count.samples;
  count.time += time;
  return leaf;
}

FrameId Tally::function_of(FrameId sampled, const CodeLocation& location) {
  const FrameRule* rule =
      location.module == nullptr ? nullptr : location.module->rule_at(location.address);
  if (rule == nullptr) return sampled;
  const Key key{parents_[static_cast<std::size_t>(sampled) - 1], location.module,
                rule->end().value};
  return functions_.try_emplace(key, sampled).first->second;
}

void Tally::take(db::part::Rows& rows) {
  rows.frames = std::exchange(new_frames_, {});
  for (const auto& [key, count] : counts_) rows.samples.push_back(count);
  counts_.clear();
  gpus_.take(rows);
}

}  // namespace nestprof::collector
