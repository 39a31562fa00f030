#include <sched.h>

#include "tests/e2e/omp_tables/planted.h"

namespace nestprof::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

class OmpFindings : public Planted {
 protected:
  void SetUp() override {
    cpu_set_t allowed;
    ASSERT_EQ(sched_getaffinity(0, sizeof allowed, &allowed), 0);
    for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
      if (CPU_ISSET(cpu, &allowed)) cpus_.push_back(std::to_string(cpu));
    }
    if (cpus_.size() < 2) GTEST_SKIP() << "two threads need two CPUs";
  }

  std::vector<std::string> messages() const { return column(table("findings"), "message"); }

  JsonRow only_finding(const std::string& kind) const {
    const JsonTable findings = table("findings");
    if (column(findings, "kind") != std::vector{kind}) {
      throw std::runtime_error("expected only " + kind + " in\n" + must("nestprof report job.db"));
    }
    return findings[0];
  }

  std::vector<std::string> cpus_;
};

TEST_P(OmpFindings, AHealthyProgramHasNone) {
  profile("healthy");
  EXPECT_EQ(sum(table("omp"), "calls"), 10);
  EXPECT_THAT(messages(), IsEmpty());
}

TEST_P(OmpFindings, ImbalanceNamesTheConstructTheSlowThreadAndTheGain) {
  const double by_own_clock = std::stod(profile("imbalance"));
  const JsonRow finding = only_finding("imbalance");
  EXPECT_EQ(finding.text("line"), line_of("uneven"));
  EXPECT_THAT(finding.text("message"), HasSubstr("thread 1 worked"));
  // On a busy machine the clock shows more than the planted 0.25 s of CPU time.
  EXPECT_GT(finding.number("gain"), 0.8 * std::min(by_own_clock, 0.25));
  EXPECT_LT(finding.number("gain"), 1.1 * by_own_clock);
  EXPECT_THAT(report(), HasSubstr("To fix at planted.c:" + line_of("uneven")));
}

TEST_P(OmpFindings, RegionsTooShortToPayForThemselvesAreNamed) {
  profile("short-regions");
  const JsonRow finding = only_finding("short-regions");
  const JsonRow region = table("omp").at(0);
  EXPECT_EQ(finding.text("line"), line_of("short"));
  EXPECT_THAT(finding.text("message"), HasSubstr("ran " + region.text("calls") + " times"));
  EXPECT_LE(finding.number("gain"), region.number("wall_time"));
}

TEST_P(OmpFindings, ContentionIsBlamedOnTheLockAndNotOnItsRegion) {
  profile("contention");
  const JsonRow finding = only_finding("lock-contention");
  EXPECT_EQ(finding.text("line"), line_of("contended"));
  EXPECT_THAT(finding.text("message"), HasSubstr("`critical`, which they did 80 times"));
}

TEST_P(OmpFindings, ALargeSerialShareNamesItsLoop) {
  profile("serial-loop");
  const JsonRow finding = only_finding("serial-share");
  EXPECT_EQ(finding.text("line"), line_of("alone"));
  EXPECT_NEAR(finding.number("gain"), 0.3, 0.05);
}

TEST_P(OmpFindings, SleepOutsideRegionsIsNoSerialShare) {
  profile("serial-sleep");
  EXPECT_GE(summary().number("serial_time"), 0.6);
  EXPECT_THAT(messages(), IsEmpty());
}

TEST_P(OmpFindings, ARegionThatAKillCutShortIsNoSerialShare) {
  run("OMP_NUM_THREADS=2 nestprof run -o job.db -- " + program() + "killed");
  EXPECT_GT(summary().number("cpu_time"), 0.25);
  EXPECT_THAT(messages(), IsEmpty());
}

TEST_P(OmpFindings, MoreThreadsThanCoresIsNotTakenForImbalance) {
  profile("healthy", "OMP_NUM_THREADS=5 taskset -c " + cpus_[0] + "," + cpus_[1]);
  EXPECT_THAT(only_finding("oversubscription").text("message"),
              HasSubstr("5 busy threads shared 2 CPUs"));
  EXPECT_THAT(report(), Not(HasSubstr("Perfectly balanced")));
}

TEST_P(OmpFindings, ThreadsStackedOnOneCoreAreBadBinding) {
  profile("healthy", "OMP_PROC_BIND=true OMP_PLACES={" + cpus_[1] + "}");
  const JsonRow finding = only_finding("bad-binding");
  EXPECT_THAT(finding.text("message"),
              HasSubstr("2 busy threads were all bound to CPU " + cpus_[1]));
  EXPECT_NEAR(finding.number("gain"), 0.4, 0.06);
}

TEST_P(OmpFindings, ACoreForEachThreadIsGoodBinding) {
  profile("healthy", "OMP_PROC_BIND=true OMP_PLACES='{" + cpus_[0] + "},{" + cpus_[1] + "}'");
  EXPECT_THAT(column(where(table("threads"), "omp_thread", "1"), "cpus"), ElementsAre(cpus_[1]));
  EXPECT_THAT(messages(), IsEmpty());
}

INSTANTIATE_TEST_SUITE_P(BuiltBy, OmpFindings, testing::Values("gcc", "clang"), compiler_name);

}  // namespace
}  // namespace nestprof::test
