#include "db/sqlite.h"

#include <gmock/gmock.h>

#include "db/error.h"
#include "tests/support/scratch.h"

namespace nestprof::db {
namespace {

class Sqlite : public testing::Test {
 protected:
  test::Scratch folder_;
  Database database_{folder_ / "a b.db", Database::Access::kWrite};
};

TEST_F(Sqlite, NullIsNeitherZeroNorEmptyText) {
  EXPECT_FALSE(database_.value<int>("SELECT ?", std::optional<int>()));
  EXPECT_FALSE(database_.value<int>("SELECT 1 WHERE 0"));
  EXPECT_EQ(database_.value<int>("SELECT ?", 0), 0);
  EXPECT_EQ(database_.value<std::string>("SELECT ?", std::string_view()), "");
}

TEST_F(Sqlite, ValuesKeepEveryBit) {
  const std::string text("a\0'b", 4);
  EXPECT_EQ(database_.value<std::string>("SELECT ?", text), text);
  EXPECT_EQ(database_.value<double>("SELECT ?", 0.1), 0.1);
  EXPECT_EQ(database_.value<Address>("SELECT ?", Address{~0ULL}), Address{~0ULL});
}

TEST_F(Sqlite, ATransactionCountsOnlyIfItIsCommitted) {
  database_.execute("CREATE TABLE t (n)");
  for (const int n : {1, 2}) {
    Transaction transaction(database_);
    database_.run("INSERT INTO t VALUES (?)", n);
    if (n == 2) transaction.commit();
  }
  EXPECT_EQ(database_.value<int>("SELECT sum(n) FROM t"), 2);
}

TEST_F(Sqlite, AFailureNamesTheFile) {
  EXPECT_THAT([&] { database_.run("SELECT * FROM absent"); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("a b.db: no such table")));
}

TEST_F(Sqlite, ReadingMakesNoFile) {
  EXPECT_THROW(Database(folder_ / "absent", Database::Access::kRead), Error);
  EXPECT_FALSE(std::filesystem::exists(folder_ / "absent"));
}

}  // namespace
}  // namespace nestprof::db
