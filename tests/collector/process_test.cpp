#include <gtest/gtest.h>

#include "db/part/folder.h"
#include "db/part/reader.h"
#include "tests/support/scratch.h"
#include "tests/support/shell.h"

namespace nestprof::collector {
namespace {

TEST(CollectedProcess, OneThatExecsOutOfReachOfTheLibraryIsNotTakenForKilled) {
  const test::Scratch folder;
  test::must(folder.path(), "nestprof run --no-merge -o a.db -- env -i /bin/true");
  const auto parts = db::part::list_parts(db::part::list_run_folders(folder / "a.db").at(0));
  const auto rows = db::part::read(parts.at(0)).value_or(db::part::Rows{});
  if (rows.threads.at(0).engine != "perf") GTEST_SKIP() << "perf is denied, and only it sees exec";
  EXPECT_EQ(rows.processes.at(0).fate, db::part::Fate::kExited);
}

}  // namespace
}  // namespace nestprof::collector
