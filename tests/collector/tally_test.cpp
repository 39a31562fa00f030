#include "collector/tally.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <map>

namespace nestprof::collector {
namespace {

using db::part::FrameId;
using db::part::ModuleId;
using db::part::ThreadId;
using Counts = std::map<std::string, std::pair<std::int64_t, std::int64_t>>;

class Tallying : public testing::Test {
 protected:
  // Samples and nanoseconds by "thread /MODULE:ADDRESS/...", outermost first.
  Counts take() {
    db::part::Rows rows;
    tally_.take(rows);
    for (const auto& frame : rows.frames) {
      const std::string path =
          fmt::format("{}/{}:{}", frame.parent_id ? paths_.at(*frame.parent_id) : "",
                      static_cast<int>(frame.module_id.value_or(ModuleId{})), frame.address.value);
      EXPECT_TRUE(paths_.emplace(frame.id, path).second);
    }
    Counts counts;
    for (const auto& row : rows.samples) {
      counts[fmt::format("{} {}", static_cast<int>(row.thread_id), paths_.at(row.frame_id))] = {
          row.samples, row.time.count()};
    }
    return counts;
  }

  Module program_{{.id = ModuleId{1}}, Descriptor()};
  Module library_{{.id = ModuleId{2}}, Descriptor()};
  Stack stack_{{{&library_, {20}}, {&program_, {10}}}, true};
  Tally tally_;
  std::map<FrameId, std::string> paths_ = {{FrameId::kTruncated, "?"}};
};

TEST_F(Tallying, EqualStacksOfOneThreadAddUpAndOthersStayApart) {
  tally_.add(ThreadId{1}, stack_, Duration(5));
  tally_.add(ThreadId{1}, stack_, Duration(7));
  tally_.add(ThreadId{2}, stack_, Duration(5));
  tally_.add(ThreadId{1}, {stack_.frames, false}, Duration(5));
  tally_.add(ThreadId{1}, {{{&program_, {20}}, {&program_, {10}}}, true}, Duration(5));
  tally_.add(ThreadId{1}, {{CodeLocation{}}, false}, Duration(5));
  EXPECT_EQ(take(), (Counts{{"1 /1:10/2:20", {2, 12}},
                            {"2 /1:10/2:20", {1, 5}},
                            {"1 ?/1:10/2:20", {1, 5}},
                            {"1 /1:10/1:20", {1, 5}},
                            {"1 ?/0:0", {1, 5}}}));
}

TEST_F(Tallying, EachTakeHoldsOnlyWhatIsNew) {
  for (const std::size_t new_modules : {2, 0}) {
    tally_.add(ThreadId{1}, stack_, Duration(5));
    EXPECT_EQ(take(), (Counts{{"1 /1:10/2:20", {1, 5}}}));
    EXPECT_EQ(tally_.take_new_modules().size(), new_modules);
  }
  EXPECT_EQ(paths_.size(), 3);
  EXPECT_TRUE(take().empty());
}

}  // namespace
}  // namespace nestprof::collector
