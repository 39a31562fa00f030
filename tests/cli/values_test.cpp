#include "cli/values.h"

#include <gmock/gmock.h>

#include "db/error.h"

namespace nestprof::cli {
namespace {

using report::Format;
using testing::ElementsAre;

TEST(Values, RanksAreListsOfRanges) {
  EXPECT_THAT(parse_list("--rank", "rank", "7, 0,2-4,3"), ElementsAre(0, 2, 3, 4, 7));
  EXPECT_THAT(parse_list("--rank", "rank", "2147483647"), ElementsAre(2147483647));
}

TEST(Values, RanksThatMakeNoSenseAreRefused) {
  for (const char* list :
       {"", "1,", "-1", "5-2", "1-", "1-2-3", "a", "0-2000000000", "99999999999"}) {
    EXPECT_THROW(parse_list("--rank", "rank", list), Error) << list;
  }
}

TEST(Values, NamesAndExtensionsMayHaveAnyLetterCase) {
  EXPECT_EQ(parse_name("--table", "HotSpots", {"loops", "hotspots"}), "hotspots");
  EXPECT_EQ(parse_format("JSON"), Format::kJson);
  EXPECT_EQ(format_of("out.d/Loops.MD"), Format::kMarkdown);
  EXPECT_EQ(format_of("out.d/loops"), Format::kText);
  EXPECT_THROW(format_of("loops.pdf"), Error);
}

TEST(Values, ASourceMappingSplitsAtItsFirstEqualsSign) {
  EXPECT_EQ(parse_source_mapping("/a=/b=c").to, "/b=c");
  EXPECT_THROW(parse_source_mapping("/a"), Error);
}

}  // namespace
}  // namespace nestprof::cli
