#include "aggregate/calls/openers.h"

#include <algorithm>

namespace nestprof::aggregate::calls {
namespace {

// Each opener gets a copy of the workers' tree, which recursive tasks would multiply without end.
constexpr std::size_t kMostOpeners = 64;

// Deeper steps seldom tell openers apart, and ever fewer samples have taken them.
constexpr std::size_t kMostSteps = 8;

}  // namespace

Openers::Work Openers::work_at(db::NestId body, std::span<const Path::Level> below) {
  Work work{body, {}};
  for (const Path::Level& level : below.first(std::min(below.size(), kMostSteps))) {
    // A wait, which has no module, is not the same work: a worker waits where the opener does not.
    if (level.step->module.empty()) break;
    work.second.push_back(level.step);
  }
  return work;
}

void Openers::add(const Path& path, Duration time) {
  if (time <= Duration::zero()) return;
  whole_paths_.push_back({&path, path.levels.size(), time});
  for (auto level = path.levels.begin() + 1; level != path.levels.end(); ++level) {
    // A body below itself is a recursive task, which the outermost one stands for.
    if (!level->body ||
        std::ranges::find(path.levels.begin(), level, level->body, &Path::Level::body) != level) {
      continue;
    }
    const Opening opening{&path, static_cast<std::size_t>(level - path.levels.begin()), time};
    for (Work work = work_at(*level->body, {level + 1, path.levels.end()});;
         work.second.pop_back()) {
      seen_[work].openings.push_back(opening);
      if (work.second.empty()) break;
    }
  }
}

// For a body that only workers were seen in: the calls of the function that it is written in.
std::vector<Openers::Opening> Openers::openings_by_name(const Step& body) const {
  std::vector<Opening> found;
  for (const Opening& whole : whole_paths_) {
    const std::vector<Path::Level>& levels = whole.path->levels;
    const auto owner = std::ranges::find_if(levels, [&](const Path::Level& level) {
      return !level.body && level.step->module == body.module &&
             written_name(level.step->name) == written_name(body.name);
    });
    if (owner == levels.end()) continue;
    found.push_back({whole.path, static_cast<std::size_t>(owner - levels.begin()) + 1, whole.time});
  }
  return found;
}

Places Openers::places_of(const std::vector<Opening>& openings) {
  std::map<NodeId, double> times;
  for (const Opening& opening : openings) {
    // The opener of a nested region may be a worker itself.
    for (const Place& start : starts(*opening.path)) {
      times[tree_.descend(start.node, *opening.path, opening.length)] +=
          start.share * seconds(opening.time);
    }
  }
  Places places;
  for (const auto& [node, time] : times) places.push_back({node, time});
  std::ranges::stable_sort(places, std::greater(), &Place::share);
  places.resize(std::min(places.size(), kMostOpeners));
  double total = 0;
  for (const Place& place : places) total += place.share;
  for (Place& place : places) place.share /= total;
  return places;
}

// The openers that went the furthest along the worker's own steps.
Places Openers::search(Work work, const Step& body) {
  for (;; work.second.pop_back()) {
    Seen& seen = seen_[work];
    if (!seen.places) {
      Places places = places_of(seen.openings);
      if (places.empty() && work.second.empty()) places = places_of(openings_by_name(body));
      seen.places = std::move(places);
    }
    if (!seen.places->empty()) return *seen.places;
    if (work.second.empty()) return {{tree_.unknown_opener(), 1}};
  }
}

Places Openers::starts(const Path& path) {
  const std::optional<db::NestId> body = path.worker_body();
  if (!body) return {{CallTree::kRoot, 1}};
  // This ends the search among tasks that run each other.
  if (!searching_.insert(*body).second) return {};
  Places places =
      search(work_at(*body, std::span(path.levels).subspan(1)), *path.levels.front().step);
  searching_.erase(*body);
  return places;
}

}  // namespace nestprof::aggregate::calls
