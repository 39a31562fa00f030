#include "tests/e2e/job.h"

namespace nestprof::test {
namespace {

using testing::AllOf;
using testing::AnyOf;
using testing::Contains;
using testing::Each;
using testing::HasSubstr;
using testing::Not;

constexpr double kSlack = 0.03;  // in seconds

std::string line_of(const std::string& marker) {
  return marked_line("../e2e/calls/programs/serial.c", marker);
}

// The rows reached by these names from a root. There are several where calls differ in their line.
JsonTable at(const JsonTable& tree, const std::vector<std::string>& names) {
  JsonTable rows;
  std::vector<std::string> parents{"null"};
  for (const std::string& name : names) {
    rows.clear();
    for (const std::string& parent : parents) {
      for (const JsonRow& row : where(where(tree, "parent_id", parent), "name", name)) {
        rows.push_back(row);
      }
    }
    parents = column(rows, "id");
  }
  return rows;
}

double inclusive(const JsonTable& tree, const std::vector<std::string>& names) {
  return sum(at(tree, names), "inclusive_time");
}

class Calls : public Job {
 protected:
  // The program is removed, since the profile has to do without it.
  void profile(const std::string& compiler, const std::string& source) const {
    must(compiler + " -O2 -g -fomit-frame-pointer -I$SOURCES $SOURCES/../e2e/calls/programs/" +
         source + " -lm -o program");
    must_undisturbed("nestprof run --quiet --rate 999 -o job.db -- ./program");
    must("rm program");
  }
};

class CallsByCompiler : public Calls, public testing::WithParamInterface<const char*> {};

TEST_P(CallsByCompiler, TheTreeHasEachPathWithItsLoopsAndInlinedCalls) {
  profile(GetParam(), "serial.c");
  const JsonTable calls = table("calls");
  const std::string steps = "loop at serial.c:" + line_of("the steps");

  EXPECT_NEAR(sum(calls, "time"), summary().number("cpu_time"), 1e-6);
  EXPECT_NEAR(sum(where(calls, "depth", "0"), "inclusive_coverage"), 100, 1e-4);
  EXPECT_THAT(column(calls, "name"), Each(Not(AnyOf("_start", HasSubstr("libc_start")))));
  EXPECT_NEAR(inclusive(calls, {"main", "set_up", "kernel", "work_for"}), 0.2, kSlack);
  EXPECT_NEAR(inclusive(calls, {"main", "solve", steps, "advance", "kernel"}), 0.4, kSlack);
  EXPECT_NEAR(inclusive(calls, {"main", "descend"}), 0.2, kSlack);
  EXPECT_NEAR(inclusive(calls, {"main", "descend", "descend", "descend"}), 0.1, kSlack);

  const JsonRow advance = at(calls, {"main", "solve", steps, "advance"}).at(0);
  EXPECT_EQ(advance.text("kind"), "inlined");
  EXPECT_EQ(advance.text("line"), line_of("the call of advance"));
  EXPECT_LT(advance.number("time"), kSlack);
  EXPECT_EQ(at(calls, {"main", "solve", steps, "advance", "kernel"}).at(0).text("line"),
            line_of("the call in advance"));

  const JsonTable callers = table("callers");
  EXPECT_NEAR(inclusive(callers, {"kernel"}), 0.8, 2 * kSlack);
  EXPECT_NEAR(inclusive(callers, {"kernel", "set_up", "main"}), 0.2, kSlack);
  EXPECT_NEAR(inclusive(callers, {"kernel", "advance", steps, "solve", "main"}), 0.4, kSlack);
  EXPECT_NEAR(inclusive(callers, {"descend"}), 0.2, kSlack) << "recursion counts once";
  EXPECT_NEAR(sum(where(callers, "depth", "0"), "time"), summary().number("cpu_time"), 1e-6);

  double in_libm = 0;
  for (const JsonRow& row : where(table("loops"), "kind", "function")) {
    if (row.text("module").starts_with("libm.")) in_libm += row.number("time");
  }
  const std::string line = line_of("the powers");
  EXPECT_GT(in_libm, 0.15);
  EXPECT_GT(inclusive(callers, {"pow", "loop at serial.c:" + line}), 0.97 * in_libm);
  EXPECT_GT(sum(where(table("hotspots"), "line", line), "library_time"), 0.97 * in_libm);
}

TEST_P(CallsByCompiler, WorkersHangUnderTheCodeThatOpenedTheirRegion) {
  profile(GetParam() + std::string(" -fopenmp"), "regions.c");
  const JsonTable calls = table("calls");

  EXPECT_NEAR(sum(calls, "time"), summary().number("cpu_time"), 1e-6);
  EXPECT_THAT(column(calls, "module"),
              Each(Not(AnyOf(HasSubstr("omp.so"), HasSubstr("libnestprof")))));
  EXPECT_NEAR(inclusive(calls, {"main", "set_up", "sweep", "kernel"}), 0.2, kSlack);
  const JsonRow solving = at(calls, {"main", "solve", "sweep", "kernel"}).at(0);
  EXPECT_NEAR(solving.number("inclusive_time"), 0.6, kSlack);
  EXPECT_NEAR(solving.number("max_inclusive_time"), 0.3, kSlack);
  EXPECT_NEAR(inclusive(calls, {"main", "outer", "inner", "work_for"}), 0.4, kSlack);
  EXPECT_NEAR(inclusive(calls, {"main", "delegate", "work_for"}), 0.15, kSlack);

  const JsonTable kernel = where(table("loops", "--under solve"), "name", "kernel");
  EXPECT_NEAR(sum(kernel, "time"), 0.6, kSlack);
  EXPECT_EQ(sum(kernel, "threads"), 2);
  EXPECT_GT(sum(kernel, "coverage"), 95);
}

INSTANTIATE_TEST_SUITE_P(, CallsByCompiler, testing::Values("gcc", "clang"),
                         [](const auto& test) { return std::string(test.param); });

TEST_F(Calls, UnderNarrowsEveryTableOfSamplesToOneFunction) {
  profile("gcc", "serial.c");

  for (const std::string under : {"--under solve", "--under advance"}) {
    const double cpu_time = table("summary", under).at(0).number("cpu_time");
    EXPECT_NEAR(cpu_time, 0.4, kSlack);
    EXPECT_NEAR(sum(table("calls", under), "time"), cpu_time, 1e-6);
    EXPECT_NEAR(sum(table("threads", under), "cpu_time"), cpu_time, 1e-6);
    const JsonTable functions = where(table("loops", under), "kind", "function");
    EXPECT_NEAR(sum(functions, "coverage"), 100, 1e-4);
    EXPECT_THAT(column(functions, "name"), AllOf(Contains("kernel"), Not(Contains("powers"))));
  }
  EXPECT_EQ(sum(table("threads", "--under solve"), "off_cpu_time"),
            sum(table("threads"), "off_cpu_time"));
  EXPECT_THAT(must("nestprof report job.db --under solve 2>&1 | tr -s ' \\n' ' '"),
              AllOf(HasSubstr("In and below solve"), HasSubstr("is not narrowed")));
  EXPECT_THAT(
      must("nestprof report job.db --under slove 2>&1 || echo status $?"),
      AllOf(HasSubstr("'slove'"), HasSubstr("Names like it: solve."), HasSubstr("status 2")));

  EXPECT_THAT(report(), Not(HasSubstr("Call tree")));
  EXPECT_THAT(must("nestprof report job.db --format md"), HasSubstr("Call tree"));
}

TEST_F(Calls, AStackThatEndsEarlyHangsUnderTruncated) {
  profile("gcc", "large_frame.c");
  const JsonTable calls = table("calls");
  EXPECT_NEAR(inclusive(calls, {"[truncated]"}), 0.2, kSlack);
  EXPECT_NEAR(inclusive(table("callers"), {"kernel", "hoard"}), 0.2, kSlack);
}

}  // namespace
}  // namespace nestprof::test
