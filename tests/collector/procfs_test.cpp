#include "collector/procfs.h"

#include <gtest/gtest.h>
#include <unistd.h>

namespace nestprof::collector::procfs {
namespace {

using namespace std::chrono_literals;

TEST(Procfs, OnlyExecutableMappingsAreKeptWithTheirWholePaths) {
  const auto mappings = parse_code_mappings(
      "00400000-00401000 r--p 00000000 fe:00 12      /bin/a\n"
      "00401000-00405000 r-xp 00001000 fe:00 12      /my  dir/a (deleted)\n"
      "7f0000000000-7f0000002000 rwxp 00000000 00:00 0 \n");
  ASSERT_EQ(mappings.size(), 2);
  EXPECT_EQ(mappings[0].start, 0x401000);
  EXPECT_EQ(mappings[0].end, 0x405000);
  EXPECT_EQ(mappings[0].file_offset, 0x1000);
  EXPECT_EQ(mappings[0].inode, 12);
  EXPECT_EQ(mappings[0].path, "/my  dir/a");
  EXPECT_TRUE(mappings[0].is_deleted);
  EXPECT_EQ(mappings[1].path, "");
}

TEST(Procfs, ATasksNameMayHoldSpacesAndBrackets) {
  const Task task =
      parse_task("9 (a) Z (b) S 7 9 9 0 -1 0 0 0 0 0 150 50 999 999 20 0 3 0 12345 0 0\n")
          .value_or(Task{});
  EXPECT_EQ(task.name, "a) Z (b");
  EXPECT_FALSE(task.is_zombie);
  EXPECT_EQ(task.parent, 7);
  EXPECT_EQ(task.thread_count, 3);
  EXPECT_EQ(task.birth, 12345);
  EXPECT_EQ(task.cpu_time, 2s);
  EXPECT_EQ(task.system_time, 500ms);
}

TEST(Procfs, WhatIsGoneOrCutShortComesBackEmpty) {
  EXPECT_FALSE(parse_task(""));
  EXPECT_FALSE(parse_task("9 (a) S 7"));
  EXPECT_FALSE(is_alive(-1));
  EXPECT_FALSE(peak_memory(-1));
  EXPECT_TRUE(thread_ids(-1).empty());
}

TEST(Procfs, ThisProcessIsAsTheKernelsOtherCallsSay) {
  EXPECT_TRUE(is_alive(getpid()));
  EXPECT_EQ(task(getpid(), gettid()).value_or(Task{}).parent, getppid());
  EXPECT_EQ(arguments(getpid()).at(0), program_invocation_name);
}

TEST(Procfs, AFieldIsFoundByItsWholeKey) {
  constexpr std::string_view kText = "model name\t: Some CPU: fast\nmodel\t\t: 85\n";
  EXPECT_EQ(field(kText, "model"), "85");
  EXPECT_EQ(field(kText, "model name"), "Some CPU: fast");
  EXPECT_EQ(field(kText, "name"), "");
}

TEST(Procfs, CpusAreListedAsRanges) {
  cpu_set_t cpus{};
  for (const int cpu : {0, 1, 2, 3, 8, 1022, 1023}) CPU_SET(cpu, &cpus);
  EXPECT_EQ(cpu_list(cpus), "0-3,8,1022-1023");
}

}  // namespace
}  // namespace nestprof::collector::procfs
