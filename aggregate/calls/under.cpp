#include "aggregate/calls/under.h"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <numeric>

#include "aggregate/tables/wording.h"
#include "db/error.h"

namespace nestprof::aggregate::calls {
namespace {

constexpr std::size_t kSuggestions = 5;

std::string lower_case(std::string_view name) {
  std::string lower(name);
  for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return lower;
}

std::string without_template_arguments(std::string_view name) {
  std::string plain;
  int depth = 0;
  for (const char c : name) {
    if (c == '<') ++depth;
    if (depth == 0) plain += c;
    if (c == '>' && depth > 0) --depth;
  }
  return depth == 0 ? plain : std::string(name);  // as in operator<
}

bool is_called(const Step& step, const std::string& wanted) {
  const std::string_view written = written_name(step.name);
  if (step.name == wanted || written == wanted) return true;
  if (without_template_arguments(written) == wanted) return true;
  // Fortran knows no case, and its compilers write names in lower case.
  const std::string file = lower_case(step.site.file);
  const bool is_fortran = std::filesystem::path(file).extension().string().starts_with(".f");
  return is_fortran && written == lower_case(wanted);
}

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

std::set<std::string> names_near(const CallTree& tree, const std::string& function) {
  std::set<std::string_view> names;
  for (const Node& node : tree.nodes()) {
    if (node.step != nullptr && node.step->kind != Kind::kLoop) {
      names.insert(written_name(node.step->name));
    }
  }
  const std::string wanted = lower_case(function);
  std::set<std::pair<std::size_t, std::string_view>> near;
  for (const std::string_view name : names) {
    const std::string lower = lower_case(name);
    const std::size_t distance = edit_distance(lower, wanted);
    if (distance <= 1 + wanted.size() / 4 || lower.find(wanted) != std::string::npos) {
      near.emplace(distance, name);
    }
  }
  std::set<std::string> nearest;
  for (const auto& [distance, name] : near) {
    if (nearest.size() < kSuggestions) nearest.emplace(name);
  }
  return nearest;
}

void select(CallTree& tree, Measured& measured) {
  Run& run = measured.run;
  Below below(tree, run.under);
  std::vector<ThreadLoad> loads;
  tree.place(run, [&](std::span<const PlacedSample> samples) {
    ThreadLoad& load = loads.emplace_back();
    for (const PlacedSample& sample : samples) {
      double share = 0;
      for (const Place& place : sample.places) share += below.holds(place.node) ? place.share : 0;
      if (share == 0) continue;
      measured.selected[sample.thread->process][sample.leaf] = share;
      const Duration time = measured.selected_time(*sample.thread, sample.leaf, sample.time);
      load.cpu_time += time;
      if (sample.samples > 0) load.sampled_time += time;
      load.samples += std::llround(share * static_cast<double>(sample.samples));
    }
  });
  for (std::size_t index = 0; index < loads.size(); ++index) {
    Thread& thread = run.threads[index];
    loads[index].phase = thread.load.phase;
    thread.left_out = thread.load.cpu_time - loads[index].cpu_time;
    thread.load = loads[index];
  }
  run.workload = Workload(loads);
  run.narrowed = true;
}

}  // namespace

bool Below::holds(NodeId node) {
  if (function_.empty()) return true;
  while (below_.size() <= node) {
    const Node& next = tree_.nodes()[below_.size()];
    below_.push_back(next.step != nullptr &&
                     (below_[next.parent] || is_called(*next.step, function_)));
  }
  return below_[node];
}

void narrow_to_function(const db::Profile& profile, std::vector<Measured>& runs) {
  if (runs.empty() || runs.front().run.under.empty()) return;
  CallTree tree(profile.database());
  for (Measured& measured : runs) select(tree, measured);
  if (std::ranges::any_of(runs, [](const Measured& m) { return !m.selected.empty(); })) return;
  const std::string& function = runs.front().run.under;
  const std::set<std::string> near = names_near(tree, function);
  throw Error(
      "{} has no sample in or below a function called '{}' in what was selected. {}"
      "`--table calls` shows the functions that have.",
      profile.path().string(), function,
      near.empty() ? "" : fmt::format("Names like it: {}. ", list_text(near, kSuggestions)));
}

}  // namespace nestprof::aggregate::calls
