#include "tests/e2e/job.h"

namespace nestprof::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

using Running = Job;

TEST_F(Running, StreamsAndTheExitStatusPassThrough) {
  const Outcome outcome =
      run("echo in | nestprof run -o job.db --quiet -- sh -c 'cat; echo err >&2; exit 7'");
  EXPECT_EQ(outcome.out, "in\n");
  EXPECT_EQ(outcome.err, "err\n");
  EXPECT_EQ(outcome.status, 7);
  EXPECT_EQ(summary().number("exit_code"), 7);
  EXPECT_EQ(summary().text("command"), "sh -c 'cat; echo err >&2; exit 7'");
}

TEST_F(Running, TheProgramHasNoDescriptorOrChildOfOursAndKeepsItsSignals) {
  const std::string probe =
      "sh -c 'ls /proc/$$/fd; grep -E \"Sig(Blk|Ign)\" /proc/self/status; pgrep -cP $$ nestprof; "
      ":'";
  EXPECT_EQ(must("trap '' HUP; nestprof run -o job.db -- " + probe), must("trap '' HUP; " + probe));
}

TEST_F(Running, ACrashKeepsItsSamplesAndMarksTheRunIncomplete) {
  EXPECT_EQ(run("ulimit -c 0; nestprof run -o job.db -- busy 0.3 -11").status, 128 + 11);
  EXPECT_NEAR(time_in("main"), 0.3, 0.05);
  EXPECT_EQ(summary().text("complete"), "false");
  EXPECT_THAT(report(), HasSubstr("incomplete"));
}

TEST_F(Running, ASignalToNestprofReachesTheProgramOnce) {
  EXPECT_EQ(
      must("nestprof run -o job.db -- count_signals &\n"
           "until compgen -G 'ready.*' >/dev/null; do sleep 0.01; done; kill -USR1 $!; wait $!"),
      "1\n");
}

TEST_F(Running, TheSummaryNamesTheHottestLoopAndHowToSeeMoreWithoutProgressCodes) {
  const Outcome outcome =
      run("OMP_NUM_THREADS=2 nestprof run -o 'my job.db' -- timed_loops_gcc 0.1");
  EXPECT_THAT(outcome.err,
              HasSubstr("timed_loops.c:" + marked_line("timed_loops.c", "loop: uneven")));
  EXPECT_THAT(outcome.err, HasSubstr("nestprof report 'my job.db'"));
  EXPECT_EQ(outcome.err.find_first_of("\r\033"), std::string::npos);
  EXPECT_EQ(must("ls"), "my job.db\n");
}

TEST_F(Running, TheUsersOwnPreloadStaysLoaded) {
  EXPECT_EQ(must("LD_PRELOAD=$PROGRAMS/libplugin.so nestprof run -o job.db -- "
                 "grep -om1 libplugin /proc/self/maps"),
            "libplugin\n");
}

TEST_F(Running, WhatExplainsARunIsRecordedAndSecretsAreNot) {
  const std::string cpu =
      must("grep -oP 'Cpus_allowed_list:\\s*\\K\\d+' /proc/self/status | tr -d '\\n'");
  must(
      "OMP_SCHEDULE=guided LOADEDMODULES=gcc/12 MY_SECRET=hunter2 nestprof run -o job.db -- "
      "taskset -c " +
      cpu + " library_calls");
  const JsonRow thread = table("threads").at(0);
  EXPECT_EQ(thread.text("cpus"), cpu);
  EXPECT_GT(thread.number("peak_memory"), 100'000);
  EXPECT_THAT(column(table("environment"), "value"), testing::IsSupersetOf({"guided", "gcc/12"}));
  EXPECT_THAT(read_file(folder_ / "job.db"), Not(HasSubstr("hunter2")));
  EXPECT_THAT(column(table("libraries"), "path"), Contains(HasSubstr("libm.so")));
  EXPECT_THAT(read_file("/proc/cpuinfo"), HasSubstr(table("hosts").at(0).text("cpu_model")));
}

TEST_F(Running, RepeatAndAppendAddRunsThatStandSideBySide) {
  must(
      "nestprof run -o job.db --repeat 2 -- busy 0.05\n"
      "nestprof run -o job.db --append --label longer -- busy 0.1");
  EXPECT_THAT(column(table("summary"), "run"), ElementsAre("0", "1", "2"));
  EXPECT_EQ(table("summary", "--run 2").at(0).text("label"), "longer");
  EXPECT_THAT(must("nestprof report job.db --table loops --format md"),
              testing::AllOf(HasSubstr("Coverage run_0 (%)"), HasSubstr("Coverage run_2 (%)")));
}

TEST_F(Running, RepeatStopsAtAFailure) {
  const Outcome outcome = run("nestprof run -o job.db --repeat 3 -- busy 0 4");
  EXPECT_EQ(outcome.status, 4);
  EXPECT_THAT(outcome.err, HasSubstr("run 1 of 3"));
  EXPECT_EQ(table("summary").size(), 1);
}

TEST_F(Running, TheNextCommandMergesWhatRunDidNot) {
  EXPECT_EQ(must("nestprof run -o job.db --no-merge -- busy 0.1; ls"), "job.db.parts\n");
  EXPECT_NEAR(time_in("main"), 0.1, 0.03);
  EXPECT_EQ(must("ls"), "job.db\n");
}

TEST_F(Running, AProfileReportsTheSameOnceItsBinaryAndSourcesAreGone) {
  const std::string reports =
      "for table in summary loops hotspots threads loop-threads; do for format in text md csv json "
      "html; do nestprof report job.db --table $table --format $format; done; done; "
      "nestprof report job.db";
  const std::string before = must(
      "mkdir here; cd here; cp $SOURCES/{busy.c,work.h} .; gcc -O2 -g busy.c -o busy\n"
      "nestprof run -o job.db -- ./busy 0.1\n" +
      reports);
  EXPECT_THAT(before, HasSubstr("work.h"));
  EXPECT_EQ(must("cp here/job.db .; rm -r here\n" + reports), before);
}

TEST_F(Running, TheMarkdownLoopTableBeginsWithMaqaosTenColumns) {
  EXPECT_THAT(
      must("nestprof run -o job.db -- busy 0.1; nestprof report job.db -o loops.md; grep -m1 '^|' "
           "loops.md"),
      StartsWith("| Name | Module | Coverage run_0 (%) | Max Time Over Threads run_0 (s) | Time "
                 "w.r.t. Wall Time run_0 (s) | Nb Threads run_0 | Deviation (coverage) run_0 | "
                 "Deviation (walltime) run_0 | Categories run_0 | Compilation Options |"));
}

TEST_F(Running, TheDefaultReportFitsTheTerminal) {
  must("nestprof run -o job.db -- $PROGRAMS/family $PROGRAMS/libplugin.so");
  for (const int width : {60, 80, 132}) {
    EXPECT_LE(std::stoi(must("COLUMNS=" + std::to_string(width) +
                             " nestprof report job.db | LC_ALL=C.UTF-8 wc -L")),
              width);
  }
}

}  // namespace
}  // namespace nestprof::test
