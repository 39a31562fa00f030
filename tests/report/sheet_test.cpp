#include "report/sheet.h"

#include <gmock/gmock.h>

#include "tests/report/documents.h"

namespace nestprof::report {
namespace {

using test::loop_tree;
using test::tree_row;
using testing::ElementsAre;
using testing::IsEmpty;

std::vector<std::string> titles(const Sheet& sheet, std::string Heading::*title) {
  std::vector<std::string> result;
  result.reserve(sheet.headings.size());
  for (const Heading& heading : sheet.headings) result.push_back(heading.*title);
  return result;
}

std::string outline(const Sheet& sheet) {
  std::string text;
  for (const Line& line : sheet.lines) {
    text.append(line.depth, '.').append(line.mark).append(line.cells.front()).append(" ");
  }
  return text;
}

Table two_runs() {
  Table table = loop_tree();
  table.rows.push_back(tree_row(1, "setup", {}, 30));
  table.rows.push_back(tree_row(1, "solve", {}, 70));
  table.rows.push_back(tree_row(1, "added", 5, 20));
  return table;
}

TEST(Sheet, OneRunIsNamedInTitlesButNotInShortTitles) {
  const Sheet sheet = lay_out(loop_tree(), 0);
  EXPECT_THAT(titles(sheet, &Heading::title),
              ElementsAre("Name", "Module", "Coverage run_0 (%)", "Where", "Options"));
  EXPECT_EQ(sheet.headings[2].short_title, "Cov %");
  EXPECT_THAT(sheet.notes, IsEmpty());
}

TEST(Sheet, TheTreesOfSeveralRunsAreJoinedSideBySide) {
  const Sheet sheet = lay_out(two_runs(), 0);
  EXPECT_THAT(titles(sheet, &Heading::short_title),
              ElementsAre("Name", "Module", "Cov % run_0", "Cov % run_1", "Where", "Options"));
  ASSERT_EQ(outline(sheet), "►solve .►outer ..○inner .○added ○setup ");
  EXPECT_THAT(sheet.lines[0].cells, ElementsAre("solve", "exec", "60.13", "70.00", "a.c:7", ""));
  EXPECT_THAT(sheet.lines[3].cells, ElementsAre("added", "exec", "", "20.00", "a.c:7", ""));
}

TEST(Sheet, ALightRowIsHiddenAndCountedUnlessAHeavyOneIsBelowIt) {
  const Sheet sheet = lay_out(loop_tree(), 0.1);
  EXPECT_EQ(outline(sheet), "►solve .►outer ..○inner ");
  EXPECT_THAT(sheet.notes, ElementsAre("1 row under 0.1% hidden, with 0.04% of the CPU time; "
                                       "--min-coverage 0 shows all."));
}

TEST(Sheet, ARowThatIsHeavyInAnyRunIsShown) {
  EXPECT_EQ(outline(lay_out(two_runs(), 25)), "►solve .►outer ..○inner ○setup ");
}

TEST(Sheet, HiddenCoverageIsNotSummedOverRuns) {
  const Sheet sheet = lay_out(two_runs(), 55);
  EXPECT_EQ(outline(sheet), "►solve ");
  EXPECT_THAT(sheet.notes,
              ElementsAre(testing::HasSubstr("4 rows under 55% hidden, with up to 50.00%")));
}

TEST(Sheet, ARowWithoutAWeightIsNeverHidden) {
  EXPECT_EQ(outline(lay_out(test::column_of({"a"}), 100)), "a ");
}

TEST(Sheet, RunsWithNoColumnToRepeatAreNamedOnEachLine) {
  Table table = test::column_of({"a", "b"});
  table.rows[1].run = 3;
  const Sheet sheet = lay_out(table, 0);
  ASSERT_EQ(sheet.lines.size(), 2);
  EXPECT_THAT(sheet.lines[1].cells, ElementsAre("b", "run_3"));
}

TEST(Sheet, ARecordHasALineForEachColumn) {
  Table table = loop_tree();
  table.layout = Layout::kRecord;
  table.rows = {tree_row(0, "a", {}, 1), tree_row(1, "b", {}, 2)};
  const Sheet sheet = lay_out(table, 50);
  EXPECT_THAT(titles(sheet, &Heading::title), ElementsAre("", "run_0", "run_1"));
  ASSERT_EQ(sheet.lines.size(), 5);
  EXPECT_THAT(sheet.lines[2].cells, ElementsAre("Coverage (%)", "1.00", "2.00"));
}

}  // namespace
}  // namespace nestprof::report
