#include "cli/report.h"

#include "aggregate/merge/merge.h"
#include "cli/progress.h"

namespace nestprof::cli {
namespace {

Document document_for(const ReportOptions& options, const Output& output) {
  Progress progress;
  const db::Profile profile = aggregate::open_profile(
      options.profile, {.source_map = options.source_map, .progress = progress.callback()});
  const aggregate::Selection& selection = options.selection;
  if (!options.table.empty()) return aggregate::table_document(profile, options.table, selection);
  if (output.is_for_programs()) return aggregate::table_document(profile, "loops", selection);
  if (selection.loop) return aggregate::loop_document(profile, selection);
  if (output.format() == report::Format::kText) return aggregate::overview(profile, selection);
  return aggregate::full_report(profile, selection);
}

}  // namespace

int report_command(const ReportOptions& options) {
  const Output output(options.output, {options.profile});
  output.write(document_for(options, output));
  return 0;
}

}  // namespace nestprof::cli
