// Each archive here holds what one released format wrote, and what that release reported of it.
// An archive is never changed, unless a figure in it was wrong. keep-format makes a new one.
#include "db/profile/profile.h"
#include "tests/e2e/job.h"

namespace nestprof::test {
namespace {

namespace fs = std::filesystem;

class ReleasedFormat : public Job, public testing::WithParamInterface<int> {
 protected:
  void SetUp() override {
    must("tar -xzf " NESTPROF_SOURCE_DIR "/tests/e2e/releases/format-" +
         std::to_string(GetParam()) + ".tar.gz");
  }

  // Keys may be added, and sentences reworded.
  void expect_as_released(const fs::path& released, const JsonTable& now) const {
    const JsonTable then = parse_table(read_file(released));
    ASSERT_EQ(now.size(), then.size()) << released;
    for (std::size_t index = 0; index < then.size(); ++index) {
      for (const auto& [key, value] : then[index].cells) {
        if (now[index].cells.at(key) == value) continue;
        const double number = then[index].number(key);
        EXPECT_NEAR(now[index].number(key), number, 1e-9 * std::abs(number)) << released << key;
      }
    }
  }
};

TEST_P(ReleasedFormat, ItsTablesKeepTheirKeysAndFigures) {
  ASSERT_FALSE(fs::is_empty(folder_ / "tables"));
  for (const fs::path& released : fs::directory_iterator(folder_ / "tables")) {
    expect_as_released(released, table(released.stem()));
  }
  must(
      "nestprof report job.db; nestprof report job.db -o job.md; nestprof report job.db -o "
      "job.html");
}

TEST_P(ReleasedFormat, ARunCanBeAddedAndItsViewsKeepTheirColumns) {
  const std::size_t runs = table("summary").size();
  must("nestprof run -o job.db --append -- true");
  EXPECT_EQ(table("summary").size(), runs + 1);
  must("sqlite3 -bail job.db <views.sql");
}

TEST_P(ReleasedFormat, ItsPartsCanStillBeMerged) {
  EXPECT_EQ(must("nestprof report unmerged.db --table summary --format json | jq '.[0].samples'"),
            read_file(folder_ / "unmerged.samples"));
}

INSTANTIATE_TEST_SUITE_P(, ReleasedFormat, testing::Range(1, db::Profile::kVersion + 1));

}  // namespace
}  // namespace nestprof::test
