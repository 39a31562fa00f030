#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "aggregate/binary/binary.h"
#include "aggregate/table.h"
#include "db/profile/profile.h"

namespace nestprof::aggregate {

// What a report is about; an empty member selects everything. A run, step, rank or loop that the
// profile lacks is an Error that lists what it has.
struct Selection {
  std::optional<int> run;
  std::string step;  // "JOB.STEP", or the bare number of the step
  std::vector<int> ranks;
  // An `id` of the `loops` table: `loops` and `loop-threads` keep that row and those below it.
  std::optional<std::int64_t> loop;
  std::string under;         // a function: only the samples taken in it, or below it, count
  bool with_code = true;     // false leaves out the text of source lines and instructions
  bool for_reading = false;  // true groups the rows of `state`
};

struct Analysis;

// Applies `loop` and `with_code`.
void narrow_to_loop(Analysis& analysis, const Selection& selection);

std::vector<std::string> table_names();

// One table, and the notices.
Document table_document(const db::Profile& profile, std::string_view name,
                        const Selection& selection = {});

// All that is known of `selection.loop`: its figures, source, assembly, threads and findings.
Document loop_document(const db::Profile& profile, const Selection& selection);

// Where the time went, on about one screen.
Document overview(const db::Profile& profile, const Selection& selection = {});

// The overview's lead, then the `loops` table, then the others.
Document full_report(const db::Profile& profile, const Selection& selection = {});

// For the end of a job: a lead line, the five hottest loops and the notices of these runs.
Document run_summary(const db::Profile& profile, const std::vector<std::string>& run_keys);

// For the end of an import: a line on each of these runs, and their notices.
Document import_summary(const db::Profile& profile, const std::vector<std::string>& run_keys);

// The `loops` table of a binary, without statistics.
Document inspect(const std::filesystem::path& binary_path,
                 const std::vector<binary::SourceMapping>& source_map = {});

}  // namespace nestprof::aggregate
