#include "aggregate/tables/notices.h"

#include <fmt/core.h>

#include <algorithm>

#include "aggregate/tables/fields.h"
#include "aggregate/tables/host_list.h"
#include "aggregate/tables/topic.h"
#include "aggregate/tables/wording.h"

namespace nestprof::aggregate {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kNamesListed = 4;
constexpr std::int64_t kFewSamples = 50;
constexpr double kNoticeablePercent = 1;
constexpr double kMuchInKernelPercent = 20;

struct Notice {
  std::string kind;
  std::string message;
};

std::string short_name(const std::string& host) { return host.substr(0, host.find('.')); }

class Finder {
 public:
  Finder(const Analysis& analysis, const Measured& measured)
      : database_(analysis.profile.database()),
        code_(analysis.code),
        measured_(measured),
        run_(measured.run) {}

  std::vector<Notice> find() {
    incomplete();
    damaged_parts();
    missing_hosts();
    from_collectors();
    if (run_.is_imported()) return std::move(found_);
    too_little_data();
    kernel();
    lost_samples();
    off_cpu();
    binaries();
    return std::move(found_);
  }

 private:
  template <typename... Args>
  void add(std::string kind, fmt::format_string<Args...> format, Args&&... args) {
    found_.push_back({std::move(kind), fmt::format(format, std::forward<Args>(args)...)});
  }

  void incomplete() {
    if (run_.incomplete.empty()) return;
    if (run_.is_imported()) {
      add("incomplete", "{} is incomplete: {}. The tables show what came before.", run_.log.source,
          run_.incomplete);
      return;
    }
    const bool may_run_on = run_.incomplete.find("still running") != std::string::npos;
    add("incomplete",
        "The run is incomplete: {}. The tables show what was recorded; for the whole, {}repeat it.",
        run_.incomplete, may_run_on ? "report again when it has ended, or " : "");
  }

  void damaged_parts() {
    db::Statement select = database_.query(
        "SELECT problem FROM part WHERE run_id = ? AND problem IS NOT NULL ORDER BY name", run_.id);
    std::vector<std::string> problems;
    for (std::string problem; select.next(problem);) problems.push_back(problem);
    if (problems.empty()) return;
    add("damaged-part",
        "{}{} Only the data in {} missing; the next report tries again. Check that the file system "
        "was not full.",
        problems.front(),
        problems.size() > 1 ? fmt::format(" {} parts could not be read in all.", problems.size())
                            : "",
        problems.size() > 1 ? "those parts are" : "that part are");
  }

  void missing_hosts() {
    std::set<std::pair<std::string, std::string>> present;
    db::Statement select = database_.query("SELECT step, host FROM part WHERE run_id = ?", run_.id);
    for (std::string step, host; select.next(step, host);) present.emplace(step, short_name(host));

    std::set<std::string> hosts;
    std::set<std::string> steps;
    select = database_.query(
        "SELECT DISTINCT planned_step.step, hosts FROM part JOIN planned_step ON part_id = part.id "
        "WHERE run_id = ?",
        run_.id);
    for (std::string step, list; select.next(step, list);) {
      const auto part = present.lower_bound({step, ""});
      if (list.empty() && (part == present.end() || part->first != step)) {
        hosts.insert("any node");  // Slurm did not say which
        steps.insert(step);
      }
      for (const std::string& host : expand_host_list(list).value_or(std::vector<std::string>{})) {
        if (present.contains({step, short_name(host)})) continue;
        hosts.insert(host);
        steps.insert(step);
      }
    }
    if (hosts.empty()) return;
    add("missing-host",
        "No data came from {} in step {}, so tasks there ran unprofiled. The program is static, "
        "the node cannot see nestprof's install or the output folder, or a task prolog replaced "
        "LD_PRELOAD. Link dynamically, put both on a file system that all nodes share, and let a "
        "prolog add to LD_PRELOAD.",
        list_text(hosts, kNamesListed), list_text(steps, kNamesListed));
  }

  void from_collectors() {
    std::map<std::pair<std::string, std::string>, std::set<std::string>> hosts;
    db::Statement select = database_.query(
        "SELECT kind, message, host FROM part JOIN part_notice ON part_id = part.id "
        "WHERE run_id = ?",
        run_.id);
    for (std::string kind, message, host; select.next(kind, message, host);) {
      hosts[{kind, message}].insert(host);
    }
    const std::int64_t all_hosts = run_.hosts();
    for (const auto& [notice, names] : hosts) {
      const bool everywhere = std::ssize(names) >= all_hosts;
      add(notice.first, "{}{}",
          everywhere ? "" : fmt::format("On {}: ", list_text(names, kNamesListed)), notice.second);
    }
  }

  // Less time than this says nothing, however large its share.
  Duration few_samples_time() const {
    return Duration(1s) / std::max(1, run_.rate.value_or(1)) * kFewSamples;
  }

  // A long thread that perf sampled without loss has no gap that a higher rate would close.
  std::string_view unsampled_cause() const {
    Duration all{};
    Duration in_long_threads{};
    for (const Thread& thread : run_.threads) {
      const Duration rest = std::max(
          Duration::zero(), thread.load.cpu_time - thread.load.sampled_time - thread.system_time);
      all += rest;
      const bool is_long = thread.load.cpu_time > few_samples_time();
      if (is_long && thread.engine == "perf" && thread.lost_samples == 0) in_long_threads += rest;
    }
    if (2 * in_long_threads > all) {
      return "It is most likely in the kernel or a hypervisor, as when threads often sleep and "
             "wake. --engine timer counts such time in the code that caused it.";
    }
    return "Threads or processes ended between samples, blocked the timer's signal, or lost "
           "samples. A higher --rate catches shorter ones.";
  }

  void kernel() {
    const Duration time = measured_.of(db::ScopeId::kKernel).own;
    const double coverage = run_.workload.coverage(time);
    if (coverage < kMuchInKernelPercent || time < few_samples_time()) return;
    if (run_.engine() != "perf") return;
    add("kernel",
        "{} of the CPU time is in the row [kernel]: page faults, system calls, and threads that "
        "sleep and wake. --engine timer counts such time in the code that caused it.",
        percent_text(coverage));
  }

  void too_little_data() {
    const Workload& workload = run_.workload;
    const Duration unsampled = measured_.of(db::ScopeId::kUnsampled).own;
    if (run_.threads.empty()) {
      add("no-process",
          "No process was profiled. A static or setuid program cannot be preloaded, and a "
          "container or wrapper may drop LD_PRELOAD. Link the program dynamically, and put "
          "`nestprof run --` right before it.");
    } else if (workload.coverage(unsampled) > 10 && unsampled > few_samples_time()) {
      add("unsampled", "{} of the CPU time has no samples, and is in the row [unsampled]. {}",
          percent_text(workload.coverage(unsampled)), unsampled_cause());
    } else if (workload.samples() == 0 && !run_.under.empty()) {
      add("no-samples", "The run has no sample in or below {}.", run_.under);
    } else if (workload.samples() == 0) {
      add("no-samples",
          "The run was too short to have samples: it used {} of CPU time. Run a longer case, or "
          "raise --rate.",
          seconds_text(workload.cpu_time()));
    } else if (workload.samples() < kFewSamples) {
      add("few-samples",
          "The figures rest on only {}, so they are rough. Run a longer case, or raise --rate.",
          count_text(workload.samples(), "sample"));
    }
  }

  void lost_samples() {
    const auto samples = static_cast<double>(run_.whole_workload.samples());
    const auto lost = static_cast<double>(run_.lost_samples());
    const auto truncated = static_cast<double>(run_.truncated_samples());
    if (lost > 0) {
      add("lost-samples",
          "{} ({}) could not be collected in time, and that time is in the row [unsampled]. Lower "
          "--rate, or leave a core free for the collector.",
          count_text(run_.lost_samples(), "lost sample"),
          percent_text(100 * lost / (samples + lost)));
    }
    if (samples >= kFewSamples && 100 * truncated > kNoticeablePercent * samples) {
      add("truncated-stacks",
          "{} of the stacks were truncated, by large local arrays, deep calls or code without "
          "unwind tables. Times of functions and loops are right, but library time may miss its "
          "loop. Move large arrays to the heap, and keep -fasynchronous-unwind-tables.",
          percent_text(100 * truncated / samples));
    }
  }

  void off_cpu() {
    const Duration profiled = run_.workload.profiled_time();
    const bool is_bounded = std::ranges::count(found_, "bounded", &Notice::kind) > 0;
    if (run_.narrowed || is_bounded || run_.threads.empty() || !run_.elapsed) return;
    if (*run_.elapsed < 2 * profiled || *run_.elapsed - profiled < 500ms) return;
    add("off-cpu",
        "The profiled time, {}, is far below the elapsed {}. The rest was start-up, sleep, I/O, "
        "waiting for a core, or short-lived threads and processes in turn; --table threads shows "
        "each one's time off the CPU.",
        seconds_text(profiled), seconds_text(*run_.elapsed));
  }

  // A script's shell and tools have no debug information, and nobody needs to be told.
  void binaries() {
    std::map<db::ModuleId, Extent> modules;
    for (const auto& [id, times] : measured_.scopes) {
      const Scope& scope = code_.scopes.at(id);
      if (scope.depth > 0 || !scope.module_id) continue;
      modules[*scope.module_id].sum += times.reach.sum;
      modules[*scope.module_id].max += times.reach.max;
    }
    db::Statement unreadable = database_.prepare(
        "SELECT min(part_module.problem) FROM part JOIN part_module ON part_id = part.id "
        "WHERE run_id = ? AND module_id = ?");
    db::Statement limits =
        database_.prepare("SELECT message FROM module_problem WHERE module_id = ?");
    for (const auto& [id, time] : modules) {
      std::string message;
      unreadable.with(run_.id, id).next(message);
      if (!message.empty()) add("unreadable-binary", "{}", message);
      if (run_.workload.weight(time.sum, time.max) < kNoticeablePercent) continue;
      for (limits.with(id); limits.next(message);) add("debug-information", "{}", message);
    }
  }

  const db::Database& database_;
  const CodeIndex& code_;
  const Measured& measured_;
  const Run& run_;
  std::vector<Notice> found_;
};

std::vector<Notice> notices_of(const Analysis& analysis, const Measured& measured) {
  std::vector<Notice> notices = Finder(analysis, measured).find();
  for (const Topic* topic : topics()) {
    if (topic->notices == nullptr) continue;
    for (std::string& message : topic->notices(analysis, measured)) {
      notices.push_back({std::string(topic->tables.front().name), std::move(message)});
    }
  }
  return notices;
}

// Notices of these kinds quote figures, which differ a little in every run.
bool quotes_figures(std::string_view kind) {
  return kind == "unsampled" || kind == "kernel" || kind == "no-samples" || kind == "few-samples" ||
         kind == "lost-samples" || kind == "truncated-stacks" || kind == "off-cpu";
}

// One notice, over the runs that have it.
struct Repeated {
  std::string message;  // of the last of them
  std::set<int> runs;
  bool varies = false;

  std::string line(std::size_t all_runs) const {
    if (varies) {
      std::set<int> others = runs;
      others.erase(*runs.rbegin());
      return fmt::format("run_{} (and likewise {}{}): {}", *runs.rbegin(),
                         others.size() == 1 ? "run_" : "runs ", ranges_text(others), message);
    }
    if (runs.size() == all_runs) return message;
    return fmt::format("{}{}: {}", runs.size() == 1 ? "run_" : "Runs ", ranges_text(runs), message);
  }
};

}  // namespace

std::vector<std::string> notice_lines(const Analysis& analysis) {
  std::vector<Repeated> notices;
  std::map<std::string, std::size_t> places;
  for (const Measured& measured : analysis.runs) {
    for (const Notice& notice : notices_of(analysis, measured)) {
      const auto [place, is_new] = places.try_emplace(
          quotes_figures(notice.kind) ? notice.kind : notice.message, notices.size());
      if (is_new) notices.push_back({.message = notice.message});
      Repeated& repeated = notices[place->second];
      repeated.varies = repeated.varies || repeated.message != notice.message;
      repeated.message = notice.message;
      repeated.runs.insert(measured.run.number);
    }
  }
  std::vector<std::string> lines;
  lines.reserve(notices.size());
  for (const Repeated& notice : notices) lines.push_back(notice.line(analysis.runs.size()));
  return lines;
}

Table notices_table(const Analysis& analysis) {
  TableBuilder<Notice> table(
      {"notices", "Notices"},
      {{{"kind", "Kind", "", Unit::kNone, Shown::kAlways, "A fixed name for this sort of notice."},
        [](const Notice& notice) { return cell(notice.kind); }},
       {{"message", "Message", "", Unit::kNone, Shown::kProse,
         "What is missing or doubtful, with its cause and remedy."},
        [](const Notice& notice) { return cell(notice.message); }}});
  for (const Measured& measured : analysis.runs) {
    for (const Notice& notice : notices_of(analysis, measured)) {
      table.add({.run = measured.run.number}, notice);
    }
  }
  return table.finish();
}

}  // namespace nestprof::aggregate
