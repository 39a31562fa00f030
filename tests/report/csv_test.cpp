#include <gtest/gtest.h>

#include "db/error.h"
#include "tests/report/documents.h"

namespace nestprof::report {
namespace {

using test::column_of;
using test::rendered;

TEST(Csv, HasKeysForAHeaderAndEveryRowUnrounded) {
  EXPECT_EQ(rendered(test::loop_tree(), Format::kCsv, {.min_coverage = 50}),
            "run,name,module,coverage,line,options\r\n"
            "0,solve,exec,60.126,7,\r\n"
            "0,outer,exec,0.01,7,\r\n"
            "0,inner,exec,39.5,7,\r\n"
            "0,setup,exec,0.04,7,\r\n");
}

TEST(Csv, QuotesWhatWouldEndAField) {
  EXPECT_EQ(rendered(column_of({"f(a, b)", "say \"x\"", "a\nb"}), Format::kCsv),
            "run,text\r\n0,\"f(a, b)\"\r\n0,\"say \"\"x\"\"\"\r\n0,\"a\nb\"\r\n");
}

TEST(Csv, TextIsNeverAFormulaButANegativeNumberIsANumber) {
  EXPECT_EQ(rendered(column_of({"=1+1", " @a", "-O3", -1.5}), Format::kCsv),
            "run,text\r\n0,'=1+1\r\n0,' @a\r\n0,'-O3\r\n0,-1.5\r\n");
}

TEST(Csv, RefusesSeveralTables) {
  EXPECT_THROW(rendered(test::document_full_of("a"), Format::kCsv), Error);
}

}  // namespace
}  // namespace nestprof::report
