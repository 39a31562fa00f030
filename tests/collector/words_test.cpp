#include "collector/words.h"

#include <gmock/gmock.h>

#include "tests/support/shell.h"

namespace nestprof::collector {
namespace {

TEST(Words, SplitKeepsEmptyPiecesButNotATrailingOne) {
  EXPECT_THAT(split(":a::b:", ':'), testing::ElementsAre("", "a", "", "b"));
  EXPECT_TRUE(split("", ':').empty());
}

TEST(Words, PlainOnesAreNotQuoted) {
  EXPECT_EQ(shell_line(std::vector<std::string>{"./a.out", "--n=2", "x y"}), "./a.out --n=2 'x y'");
}

TEST(Words, AShellReadsTheLineBackAsTheSameWords) {
  std::vector<std::string> words = {"", "it's", "''", "$HOME", "a b\nc", "{a,b}", "\\n", "é"};
  for (int byte = 1; byte < 256; ++byte) words.emplace_back(1, static_cast<char>(byte));
  const std::string printed = test::must("/", "printf '%s\\0' " + shell_line(words));
  EXPECT_THAT(split(printed, '\0'), testing::ElementsAreArray(words));
}

}  // namespace
}  // namespace nestprof::collector
