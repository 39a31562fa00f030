#pragma once

#include <unistd.h>

#include "tests/e2e/job.h"

namespace nestprof::test {

// Runs a command bare and under one engine. The programs in programs/ are on the PATH.
class Harm : public Job, public testing::WithParamInterface<std::string> {
 protected:
  // An installation in the test's folder, which another user or mount namespace can reach too.
  void SetUp() override {
    must(
        "mkdir bin lib; chmod 777 .; link() { cp -rl \"$@\" 2>/dev/null || cp -r \"$@\"; }\n"
        "link $BUILD/bin/nestprof $BUILD/tests/e2e/harm/{habits*,exceptions} bin\n"
        "link $BUILD/lib/nestprof lib");
  }

  static bool is_timer() { return GetParam() == "timer"; }

  static std::string prefix() {
    return "nestprof run -o job.db --quiet --engine " + GetParam() + " -- ";
  }

  // `setup` is the shell's, and may end in a command that takes the rest of the line.
  Outcome run_here(const std::string& setup, const std::string& command) const {
    return run("PATH=$PWD/bin:$PATH; ulimit -c 0; " + setup + " " + command);
  }

  // Root is not held to `ulimit -l`.
  static std::string as_ordinary_user() {
    return geteuid() == 0 ? "setpriv --reuid 65534 --regid 65534 --clear-groups " : "";
  }

  // Returns what the command did, both times.
  Outcome expect_same_outcome(const std::string& command, const std::string& setup = "") const {
    Outcome bare = run_here(setup, command);
    const Outcome profiled = run_here(setup, prefix() + command);
    EXPECT_EQ(profiled.out, bare.out);
    EXPECT_EQ(profiled.err, bare.err);
    EXPECT_EQ(profiled.status, bare.status);
    return bare;
  }

  // Against the program's own count in cpu.txt. `slack` is for the exits of threads and processes,
  // which come after their last word to the collector.
  void expect_all_time(double slack = 0) const {
    const double truth = std::stod(read_file(folder_ / "cpu.txt"));
    EXPECT_NEAR(sum(where(table("loops"), "kind", "function"), "time"), truth,
                0.1 * truth + 0.02 + slack);
    EXPECT_EQ(summary().text("complete"), "true");
  }

  void expect_unharmed(const std::string& command, const std::string& setup = "",
                       double slack = 0) const {
    const Outcome outcome = expect_same_outcome(command, setup);
    ASSERT_EQ(outcome.status, 3) << "it did not reach its end: " << outcome.err;
    expect_all_time(slack);
  }
};

}  // namespace nestprof::test
