#include "cli/doctor.h"

#include <unistd.h>

#include <iostream>
#include <sstream>

#include "aggregate/tables/fields.h"
#include "cli/run.h"
#include "cli/terminal.h"
#include "collector/doctor/checks.h"
#include "collector/environment.h"
#include "collector/host.h"

namespace nestprof::cli {
namespace {

using aggregate::cell;
using collector::doctor::Check;

constexpr std::array<const char*, 4> kStatusNames = {"ok", "absent", "limited", "failed"};

std::vector<Check> run_checks(const DoctorOptions& options) {
  using namespace collector::doctor;
  const wire::Settings defaults{.rate = RunOptions().rate, .stack_bytes = RunOptions().stack_bytes};
  const auto libraries =
      std::filesystem::canonical("/proc/self/exe").parent_path().parent_path() / "lib/nestprof";
  return {check_installation(),          check_perf(defaults),
          check_locked_memory(defaults), check_slurm(),
          check_cupti(libraries),        check_papi(libraries, options.counters),
          check_output(options.output)};
}

Table table_of(const std::vector<Check>& checks, const std::string& host) {
  using enum Unit;
  using enum Shown;
  aggregate::TableBuilder<Check> table(
      {.name = "doctor", .title = "What works on " + host, .has_runs = false},
      {{{"host", "Host", "", kNone, kData, "The machine."},
        [&](const Check&) { return cell(host); }},
       {{"check", "Check", "", kNone, kAlways, "What was tried."},
        [](const Check& c) { return cell(c.name); }},
       {{"status", "Status", "", kNone, kAlways, "One of ok, absent, limited and failed."},
        [](const Check& c) {
          return cell(std::string(kStatusNames.at(static_cast<std::size_t>(c.status))));
        }},
       {{"finding", "Finding", "", kNone, kProse, "What came of it."},
        [](const Check& c) { return cell(c.finding); }},
       {{"remedy", "Remedy", "", kNone, kProse, "How to mend it."},
        [](const Check& c) { return cell(c.remedy); }}});
  for (const Check& check : checks) table.add({}, check);
  return table.finish();
}

}  // namespace

int doctor_command(const DoctorOptions& options) {
  // Under srun, one task speaks for its node, and in one piece, since other nodes speak too.
  if (collector::Environment::own().number("SLURM_LOCALID") > 0) return 0;
  std::ostringstream text;
  report::render(
      text, Document{.tables = {table_of(run_checks(options), collector::describe_host().host)}},
      options.format.value_or(report::Format::kText),
      {.width = terminal_width(STDOUT_FILENO).value_or(kDefaultWidth)});
  std::cout << text.view() << std::flush;
  return 0;
}

}  // namespace nestprof::cli
