#pragma once

#include <filesystem>
#include <vector>

#include "aggregate/binary/binary.h"

namespace nestprof::aggregate {

// Helps a merge that runs elsewhere, by leaving a digest beside every `helpers`-th part of the
// profile. Nobody waits for anybody: the merge reads a part itself if its digest has not come.
// `helper` counts from 0. Throws Error if a digest cannot be written.
void digest_share(const std::filesystem::path& profile, std::size_t helper, std::size_t helpers,
                  std::vector<binary::SourceMapping> source_map);

// Whether a merge of the profile is seen to start, or to have ended, within a few seconds.
bool await_merge(const std::filesystem::path& profile);

}  // namespace nestprof::aggregate
