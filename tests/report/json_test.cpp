#include <gtest/gtest.h>

#include <cmath>

#include "tests/report/documents.h"

namespace nestprof::report {
namespace {

using test::column_of;
using test::rendered;

TEST(Json, ALoneTableIsAnArrayOfFlatObjectsWithNothingHidden) {
  Table table = test::loop_tree();
  table.rows = {test::tree_row(2, "solve", {}, 0.1 + 0.2)};
  EXPECT_EQ(rendered(table, Format::kJson, {.min_coverage = 50}), R"([
{"run":2,"name":"solve","module":"exec","coverage":0.30000000000000004,"line":7,"options":null}
]
)");
}

TEST(Json, StaysValidWhateverTheValues) {
  EXPECT_EQ(rendered(column_of({"\"\x1b\xff", std::nan(""), true}), Format::kJson), R"([
{"run":0,"text":"\"\u001b\ufffd"},
{"run":0,"text":null},
{"run":0,"text":true}
]
)");
}

TEST(Json, SeveralTablesAreKeyedByName) {
  Table other = column_of({});
  other.name = "other";
  EXPECT_EQ(rendered({.tables = {column_of({}), other}}, Format::kJson),
            "{\n\"texts\":[],\n\"other\":[]\n}\n");
}

}  // namespace
}  // namespace nestprof::report
