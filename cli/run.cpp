#include "cli/run.h"

#include <cmath>
#include <iostream>

#include "aggregate/merge/merge.h"
#include "aggregate/tables/tables.h"
#include "cli/progress.h"
#include "cli/run_output.h"
#include "cli/terminal.h"
#include "collector/launch/command_check.h"
#include "collector/launch/counter_check.h"
#include "collector/launch/identity.h"
#include "collector/launch/launch.h"
#include "collector/procfs.h"
#include "collector/words.h"
#include "db/error.h"
#include "inject/launchers.h"
#include "report/render.h"

namespace nestprof::cli {
namespace {

wire::Settings settings_for(const RunOptions& options, const std::filesystem::path& run_folder) {
  wire::Settings settings{
      .rate = options.rate,
      .stack_bytes = (options.stack_bytes + 7) / 8 * 8,
      .commit_milliseconds = static_cast<int>(std::lround(options.commit_interval * 1000)),
      .delay_milliseconds = std::lround(options.delay * 1000),
      .duration_milliseconds = std::lround(options.duration * 1000),
      .trace_limit = options.trace ? options.trace_limit : 0};
  if (options.engine == "perf") settings.engine = wire::EngineChoice::kPerf;
  if (options.engine == "timer") settings.engine = wire::EngineChoice::kTimer;
  run_folder.native().copy(settings.run_folder.data(), settings.run_folder.size() - 1);
  return settings;
}

std::string command_for(const char* verb, const RunOptions& options) {
  return collector::shell_line(std::vector<std::string>{"nestprof", verb, options.output});
}

// The job is over, so nothing that goes wrong here may change its exit status.
void merge_and_summarise(const RunOptions& options, const std::vector<std::string>& run_keys) {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    {
      Progress progress;
      aggregate::merge(options.output,
                       {.source_map = options.source_map, .progress = progress.callback()});
    }
    if (options.quiet) return;
    report::render(std::cerr, aggregate::run_summary(db::Profile(options.output), run_keys),
                   report::Format::kText,
                   {.width = terminal_width(STDERR_FILENO).value_or(kDefaultWidth)});
    tell("for more, run: " + command_for("report", options));
  } catch (const std::exception& error) {
    tell(fmt::format("{} What was collected is kept; to try again, run: {}", error.what(),
                     command_for("merge", options)));
  }
}

}  // namespace

int run_command(const RunOptions& options) {
  if (options.command.empty()) {
    throw Error("no command to profile. Put it after --, as in: nestprof run -- srun ./program");
  }
  const auto environment = collector::Environment::own();
  const auto shared_key =
      collector::shared_run_key(environment, collector::procfs::arguments(getppid()));
  const auto rank = environment.rank(wire::slurm_step()[0] != '\0');
  const bool speaks = !shared_key || rank.value_or(0) == 0;

  const collector::CommandCheck check = collector::check_command(options.command);
  if (check.refusal) {
    tell(*check.refusal);
    return check.exit_code;
  }
  collector::LaunchPlan plan{options.command, options.label, check.warning,
                             collector::find_library()};
  if (!options.counters.empty()) {
    const bool runs_elsewhere =
        shared_key || wire::is_launcher(wire::base_name(options.command.front()));
    const CounterCheck counters =
        check_counters(options.counters, plan.library.parent_path(), runs_elsewhere);
    plan.counters = counters.events;
    if (counters.warning && speaks) tell(*counters.warning);
  }
  const std::string own_key = shared_key ? *shared_key : collector::random_run_key();
  prepare_output(options, own_key);
  if (check.warning && speaks) tell(*check.warning);

  // Other ranks may still be at work when a copy ends, so the next command merges for them.
  const bool merges = !shared_key && !options.no_merge;
  std::vector<std::string> run_keys;
  int exit_code = 0;
  {
    collector::ChildRunner runner(rank.has_value());
    do {
      run_keys.push_back(fmt::format("{}-{:05}", own_key, run_keys.size()));
      const auto run_folder = make_run_folder(options.output, run_keys.back());
      plan.settings = settings_for(options, run_folder);
      exit_code = collector::launch(plan, runner);
      if (merges) collector::await_parts(run_folder);
    } while (std::ssize(run_keys) < options.repeat && exit_code == 0 && !runner.was_interrupted());
  }
  if (std::ssize(run_keys) < options.repeat && speaks) {
    tell(fmt::format("stopped after run {} of {}, which ended with status {}.", run_keys.size(),
                     options.repeat, exit_code));
  }
  if (merges) {
    merge_and_summarise(options, run_keys);
  } else if (speaks && !options.quiet) {
    tell("to see the profile once the job has ended, run: " + command_for("report", options));
  }
  return exit_code;
}

}  // namespace nestprof::cli
