#include "cli/history.h"

#include "aggregate/compare/history.h"
#include "aggregate/merge/merge.h"
#include "cli/progress.h"
#include "db/error.h"

namespace nestprof::cli {
namespace {

constexpr std::size_t kMostProfiles = 500;  // they are all open at once

Document document_for(const HistoryOptions& options, const Output& output) {
  Progress progress;
  std::vector<db::Profile> profiles;
  profiles.reserve(options.profiles.size());
  for (const std::string& path : options.profiles) {
    profiles.push_back(aggregate::open_profile(
        path, {.source_map = options.source_map, .progress = progress.callback()}));
  }
  aggregate::compare::Options judging = options.judging;
  if (output.is_for_programs()) judging.purpose = aggregate::compare::Purpose::kChanges;
  return aggregate::compare::history(profiles, judging);
}

}  // namespace

int history_command(const HistoryOptions& options) {
  if (options.profiles.size() > kMostProfiles) {
    throw Error("history takes at most {} profiles, not {}; give the latest ones", kMostProfiles,
                options.profiles.size());
  }
  const Output output(options.output, {options.profiles.begin(), options.profiles.end()});
  output.write(document_for(options, output));
  return 0;
}

}  // namespace nestprof::cli
