#include "cli/merge.h"

#include <fmt/core.h>

#include "aggregate/merge/merge.h"
#include "cli/progress.h"
#include "cli/terminal.h"

namespace nestprof::cli {
namespace {

aggregate::MergeResult merge_all(const MergeOptions& options) {
  Progress progress;
  return aggregate::merge(options.profile, {.source_map = options.source_map,
                                            .remove_unfinished = true,
                                            .progress = progress.callback()});
}

}  // namespace

int merge_command(const MergeOptions& options) {
  const aggregate::MergeResult result = merge_all(options);
  for (const std::string& warning : result.warnings) tell(warning);
  const std::string profile = options.profile.string();
  if (result.merged > 0) {
    tell(fmt::format("merged {} {} into {}", result.merged, result.merged == 1 ? "part" : "parts",
                     profile));
  } else {
    tell(fmt::format("nothing new to merge into {}", profile));
  }
  return 0;
}

}  // namespace nestprof::cli
