#include "aggregate/data/directive_text.h"

#include <gmock/gmock.h>

namespace nestprof::aggregate::data {
namespace {

using testing::FieldsAre;
using testing::Optional;
using Lines = std::vector<std::string>;

TEST(DirectiveText, JoinsAPragmaFromAnyOfItsLines) {
  const Lines lines = {"f();", " # pragma acc data \\\r", "copy(a)/* b */ // copy(c)\r", "g();"};
  for (const int line : {2, 3}) {
    EXPECT_THAT(directive_text_at(lines, line, false),
                Optional(FieldsAre("data copy(a)", 2, true)));
  }
  for (const int line : {0, 1, 4, 5}) EXPECT_FALSE(directive_text_at(lines, line, false));
}

TEST(DirectiveText, ReadsThePragmaOperator) {
  EXPECT_THAT(directive_text_at(Lines{"_Pragma(\"omp target map(a)\") {"}, 1, false),
              Optional(FieldsAre("target map(a)", 1, true)));
}

TEST(DirectiveText, JoinsFixedFormButNotTheNextDirective) {
  const Lines lines = {"C$ACC DATA COPY(A,", "C     A COMMENT", "*$ACC+B)", "!$ACC0KERNELS"};
  EXPECT_THAT(directive_text_at(lines, 3, true), Optional(FieldsAre("DATA COPY(A, B)", 1, true)));
  EXPECT_THAT(directive_text_at(lines, 4, true), Optional(FieldsAre("KERNELS", 4, true)));
}

TEST(DirectiveText, JoinsANameThatFreeFormSplits) {
  EXPECT_THAT(directive_text_at(Lines{" !$acc data copy(pres&", " !$acc &sure)"}, 2, true),
              Optional(FieldsAre("data copy(pressure)", 1, true)));
}

TEST(DirectiveText, KnowsThatThePreprocessorMayHaveLeftLinesOut) {
  const Lines lines = {"!$acc data &", "#ifdef A", "!$acc copy(a) &", "#endif", "!$acc copy(b)"};
  EXPECT_THAT(directive_text_at(lines, 5, true), Optional(FieldsAre(testing::_, 1, false)));
}

}  // namespace
}  // namespace nestprof::aggregate::data
