#include "collector/launch/launch.h"

#include <algorithm>
#include <thread>

#include "collector/words.h"
#include "db/error.h"
#include "db/part/folder.h"
#include "inject/channel.h"
#include "inject/counters/threads.h"
#include "inject/launchers.h"

namespace nestprof::collector {
namespace fs = std::filesystem;
namespace {

constexpr std::string_view kLibraryName = "libnestprof.so";
constexpr std::size_t kMaxFieldBytes = wire::kMaxTextBytes / 4;

// The user's libraries stay in front, since a sanitizer's or an allocator's may have to be first.
std::string preload_list(const Environment& environment, const fs::path& library) {
  std::string theirs(environment.get("LD_PRELOAD").value_or(""));
  std::replace(theirs.begin(), theirs.end(), ' ', ':');
  std::string list;
  for (const std::string_view entry : split(theirs, ':')) {
    if (!entry.empty() && wire::base_name(entry) != kLibraryName) list.append(entry).append(":");
  }
  return list + library.string();
}

std::string join_fields(std::initializer_list<std::string_view> fields) {
  std::string text;
  for (const std::string_view field : fields) text.append(field.substr(0, kMaxFieldBytes)) += '\0';
  return text;
}

}  // namespace

fs::path find_library() {
  const fs::path folder =
      fs::canonical("/proc/self/exe").parent_path().parent_path() / "lib/nestprof";
  for (const fs::path& file : {folder / kLibraryName, folder / wire::kCollectorName}) {
    if (!fs::exists(file)) {
      throw Error("{} is missing. Keep bin/ and lib/ together when you move nestprof.",
                  file.string());
    }
  }
  if (folder.native().find_first_of(" :,") != std::string::npos) {
    throw Error(
        "nestprof is installed under {}, and LD_PRELOAD cannot hold a path with a space, colon or "
        "comma. Move it to a path without one.",
        folder.string());
  }
  return folder / kLibraryName;
}

int launch(const LaunchPlan& plan, ChildRunner& runner) {
  Environment environment = Environment::own();
  environment.set("LD_PRELOAD", preload_list(environment, plan.library));
  environment.set(wire::kSettingsVariable, wire::format_settings(plan.settings).data());
  if (!plan.counters.empty() || environment.get(inject::kCountersVariable)) {
    environment.set(inject::kCountersVariable, plan.counters);
  }

  wire::Channel channel;
  channel.open(plan.settings, plan.library.parent_path().native());
  std::error_code no_folder;
  const std::string description =
      join_fields({shell_line(plan.command), plan.label, fs::current_path(no_folder).native()});
  channel.start_and_ask(wire::make_message(wire::Kind::kLaunchStart), -1, description);
  if (plan.warning) {
    channel.tell(wire::make_message(wire::Kind::kNotice),
                 join_fields({"not-preloaded", *plan.warning}));
  }

  const auto start = std::chrono::steady_clock::now();
  const int exit_code = runner.run(plan.command, environment);
  wire::Message end = wire::make_message(wire::Kind::kLaunchEnd);
  end.elapsed_nanoseconds = Duration(std::chrono::steady_clock::now() - start).count();
  end.exit_code = exit_code;
  channel.start_and_ask(end, -1, description);
  return exit_code;
}

void await_parts(const fs::path& run_folder) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(1);
  for (const fs::path& part : db::part::list_parts(run_folder)) {
    while (fs::exists(db::part::log_of(part)) && std::chrono::steady_clock::now() < deadline) {
      std::this_thread::sleep_for(std::chrono::microseconds(500));
    }
  }
}

}  // namespace nestprof::collector
