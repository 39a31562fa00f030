#include "db/part/writer.h"

#include <gtest/gtest.h>
#include <sys/resource.h>

#include <csignal>

#include "db/error.h"
#include "db/part/reader.h"
#include "tests/support/scratch.h"

namespace nestprof::db::part {
namespace {

Timestamp at(int nanoseconds) { return Timestamp(Duration(nanoseconds)); }

template <typename Record>
void expect_equal(const std::vector<Record>& got, const std::vector<Record>& sent) {
  ASSERT_EQ(got.size(), sent.size()) << Record::kTable;
  for (std::size_t i = 0; i < got.size(); ++i) {
    EXPECT_TRUE(Record::columns(got[i]) == Record::columns(sent[i])) << Record::kTable << i;
  }
}

class PartWriter : public testing::Test {
 protected:
  Rows written() { return read(folder_ / "a.part").value_or(Rows{}); }

  test::Scratch folder_;
  Writer writer_{folder_ / "a.part"};
};

TEST_F(PartWriter, EveryColumnComesBackAsItWasWritten) {
  const Rows sent{
      {1, "key", "n1", "7.0", "x86_64", "6.1", "cpu", "avx", 2, 199, at(3), at(4), Duration(5),
       true},
      {{1, "a 'b'", "label", "/d", at(6), Duration(7), 139}, {2, "", "", "", at(8)}},
      {{"7.0", "n[1-2]"}},
      {{"OMP_X", "'; --\xff"}},
      {{"kind", "message"}},
      {{ModuleId{1}, "/a", "00ff", 9, at(10), true}},
      {{ProcessId{2}, 11, ProcessId{1}, 0, "a", at(12), at(13), 1LL << 40, Fate::kKilled}},
      {{ThreadId{3}, ProcessId{2}, 14, "t", "perf", "0-1", at(1), at(2), Duration(3), Duration(4),
        5}},
      {{FrameId{1}}, {FrameId{2}, FrameId::kTruncated, ModuleId{1}, {~0ULL}}},
      {{ThreadId{3}, FrameId{2}, 15, Duration(16)}}};
  writer_.commit(sent);
  const Rows got = written();
  expect_equal<Node>({got.node}, {sent.node});
  expect_equal(got.launches, sent.launches);
  expect_equal(got.planned_steps, sent.planned_steps);
  expect_equal(got.variables, sent.variables);
  expect_equal(got.notices, sent.notices);
  expect_equal(got.modules, sent.modules);
  expect_equal(got.processes, sent.processes);
  expect_equal(got.threads, sent.threads);
  expect_equal(got.frames, sent.frames);
  expect_equal(got.samples, sent.samples);
}

TEST_F(PartWriter, ARowReplacesTheOneWithItsKey) {
  writer_.commit({.threads = {{.id = ThreadId{1}, .name = "old"}, {.id = ThreadId{2}}}});
  writer_.commit({.threads = {{.id = ThreadId{1}, .name = "new"}}});
  const Rows got = written();
  ASSERT_EQ(got.threads.size(), 2);
  EXPECT_EQ(got.threads[0].name, "new");
}

TEST_F(PartWriter, FoldingKeepsTheSumsAndBoundsTheRows) {
  Rows rows;
  for (int i = 0; i < 500; ++i) {
    rows.samples.push_back({ThreadId{i % 2}, FrameId{i / 2}, i, Duration(3 * i)});
  }
  for (int i = 0; i < 40; ++i) writer_.commit(rows);
  const Rows got = written();
  EXPECT_LT(got.samples.size(), 6000);
  std::vector<Sample> sums(500);
  for (const Sample& row : got.samples) {
    Sample& sum = sums.at(2 * static_cast<int>(row.frame_id) + static_cast<int>(row.thread_id));
    sum.samples += row.samples;
    sum.time += row.time;
  }
  for (int i = 0; i < 500; ++i) {
    ASSERT_EQ(sums[i].samples, 40 * i);
    ASSERT_EQ(sums[i].time.count(), 120 * i);
  }
}

TEST_F(PartWriter, ACommitThatFoundNoRoomCountsOnceWhenItIsTriedAgain) {
  const Rows rows{.samples = {{.samples = 1}}};
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit tight{4096, usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  for (const std::size_t commits : {1, 2}) {
    setrlimit(RLIMIT_FSIZE, &tight);
    EXPECT_THROW(writer_.commit(rows), Error);
    setrlimit(RLIMIT_FSIZE, &usual);
    writer_.commit(rows);
    EXPECT_EQ(written().samples.size(), commits);
  }
  std::signal(SIGXFSZ, handler);
}

}  // namespace
}  // namespace nestprof::db::part
