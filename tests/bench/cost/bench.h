#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <nlohmann/json.hpp>
#include <sstream>
#include <string>
#include <vector>

#include "tests/support/scratch.h"
#include "tests/support/shell.h"

// What the cost benchmarks run, and how they time it.
namespace nestprof::test {

inline std::string built(std::string_view program) {
  return quote(fmt::format("{}/tests/{}", NESTPROF_BUILD_DIR, program));
}

inline std::string variable(const char* name, const std::string& otherwise) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : otherwise;
}

// A command that prints the seconds of `command`, and nothing else.
inline std::string timed(const std::string& command) {
  return "bash -c " +
         quote(fmt::format("TIMEFORMAT=%R; {{ time {} >/dev/null 2>&3; }} 3>&2 2>&1", command));
}

class Figures {
 public:
  void add(double value) { values_.insert(std::ranges::upper_bound(values_, value), value); }
  std::size_t size() const { return values_.size(); }
  double median() const { return (values_[(size() - 1) / 2] + values_[size() / 2]) / 2; }

  // The standard error of the median, from the quartiles, so that a stray run does not count.
  double error() const {
    return 0.93 * (values_[size() * 3 / 4] - values_[size() / 4]) / std::sqrt(size());
  }

 private:
  std::vector<double> values_;  // sorted
};

// Calls `round` at least three times, and until the time is up.
template <typename Round>
void repeat_for(std::chrono::seconds time, Round round) {
  const auto end = std::chrono::steady_clock::now() + time;
  for (int done = 0; done < 3 || std::chrono::steady_clock::now() < end; ++done) round();
}

// Runs commands with pinned OpenMP threads, and keeps the profiles in a folder of its own.
class Bench {
 public:
  std::filesystem::path profile() const { return scratch_ / "profile.db"; }
  std::filesystem::path perf_data() const { return scratch_ / "perf.data"; }

  // Each goes in front of a command.
  std::string nestprof(int rate, std::string_view options = "--no-merge") const {
    return fmt::format("nestprof run --force -o {} --rate {} {} -- ", quote(profile().native()),
                       rate, options);
  }
  std::string perf(int rate, std::string_view options = "") const {
    return fmt::format("perf record -B --no-bpf-event -o {} -e cpu-clock:u -F {} {} -- ",
                       quote(perf_data().native()), rate, options);
  }

  std::string run(const std::string& command) const {
    return must(variable("NESTPROF_BENCH_FOLDER", scratch_.path()),
                "export LC_ALL=C OMP_PROC_BIND=true OMPI_ALLOW_RUN_AS_ROOT=1 "
                "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1\n" +
                    command);
  }

  // The number that the command prints in this place.
  double number(const std::string& command, int place = 0) const {
    std::istringstream words(run(command));
    double value = 0;
    for (int i = 0; i <= place; ++i) {
      if (!(words >> value)) throw std::runtime_error(command + " printed too few numbers");
    }
    return value;
  }

  nlohmann::json summary() const {
    return nlohmann::json::parse(
               run("nestprof report --table summary --format json " + quote(profile().native())))
        .at(0);
  }

  void remove_profiles() const {
    for (const auto& entry : std::filesystem::directory_iterator(scratch_.path())) {
      std::filesystem::remove_all(entry);
    }
  }

 private:
  Scratch scratch_;
};

}  // namespace nestprof::test
