#include "aggregate/cuda/callers.h"

namespace nestprof::aggregate {
namespace {

std::vector<CallFrame> frames_of(const Location& site) {
  const Module& module = *site.module;
  if (module.category != db::Category::kExe) return {{.module = module.name}};
  std::vector<binary::SourceFrame> sources;
  if (module.binary) sources = module.binary->source_frames(site.address);
  if (sources.empty()) sources.emplace_back();
  if (sources.back().function.empty() && !site.function->name.starts_with('[')) {
    sources.back().function = site.function->name;
  }
  std::vector<CallFrame> frames;
  frames.reserve(sources.size());
  for (binary::SourceFrame& source : sources)
    frames.push_back({std::move(source), module.name, true});
  return frames;
}

}  // namespace

Caller Callers::of(const Account& account) {
  std::vector<CallFrame> stack;
  for (const Location* site : account.sites) {
    const auto [frames, is_new] = frames_.try_emplace(site);
    if (is_new) frames->second = frames_of(*site);
    stack.insert(stack.end(), frames->second.begin(), frames->second.end());
  }
  return find_caller(stack);
}

}  // namespace nestprof::aggregate
