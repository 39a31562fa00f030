#include "collector/ledger_reader.h"

#include <gmock/gmock.h>

#include <set>
#include <thread>

#include "inject/ledger.h"
#include "inject/shared_memory.h"

namespace nestprof::collector {
namespace {

using testing::ElementsAre;

class Ledgers : public testing::Test {
 protected:
  ~Ledgers() override { munmap(memory_, sizeof(wire::Ledger)); }

  wire::Counter* open(const inject::AccountKey& key) {
    return static_cast<wire::Counter*>(inject::find_account(*static_cast<wire::Ledger*>(memory_),
                                                            wire::AccountKind::kKernel,
                                                            sizeof(wire::Counter), key));
  }

  std::vector<db::part::Account> changes() {
    std::vector<db::part::Account> rows;
    reader_->find_new([](auto&&...) {});
    reader_->take(rows);
    return rows;
  }

  void* memory_ = nullptr;
  Descriptor file_{
      static_cast<int>(inject::make_shared_memory("test", sizeof(wire::Ledger), memory_))};
  std::unique_ptr<LedgerReader> reader_ = LedgerReader::open(file_);
};

TEST_F(Ledgers, KeysThatDifferInAnyPartAreDifferentAccounts) {
  const std::array<const void*, 1> site = {this};
  const std::set<wire::Counter*> accounts = {open({.texts = {"ab", "c"}}),
                                             open({.texts = {"a", "bc"}}),
                                             open({.texts = {"ab", "c"}}),
                                             open({.variant = 1}),
                                             open({.tid = 1}),
                                             open({.sites = site})};
  EXPECT_EQ(accounts.size(), 5);
}

TEST_F(Ledgers, OnlyAccountsThatChangedAreWrittenAgain) {
  open({.texts = {"still"}})->add(1);
  open({.texts = {"busy", ""}})->add(2);
  EXPECT_EQ(changes().size(), 2);
  open({.texts = {"busy", ""}})->add(3);
  const auto rows = changes();
  ASSERT_EQ(rows.size(), 1);
  EXPECT_EQ(rows[0].texts, std::string("busy\0\0", 6));
  EXPECT_THAT(rows[0].counters, ElementsAre(5));
}

TEST_F(Ledgers, ThreadsThatRaceToOpenAnAccountShareItAndLoseNoCount) {
  std::vector<std::jthread> threads(4);
  for (auto& thread : threads) {
    thread = std::jthread([this] {
      for (int key = 0; key < 5000; ++key) open({.variant = key})->add(1);
    });
  }
  threads.clear();
  const auto rows = changes();
  EXPECT_EQ(rows.size(), 5000);
  EXPECT_THAT(rows, testing::Each(testing::Field(&db::part::Account::counters, ElementsAre(4))));
}

TEST_F(Ledgers, AFullLedgerDropsAndCountsNewKeysButKeepsOldOnes) {
  for (std::int64_t key = 0; key < wire::Ledger::kMaxAccounts + 7; ++key) open({.variant = key});
  EXPECT_EQ(reader_->dropped(), 7);
  EXPECT_NE(open({.variant = 0}), nullptr);
}

}  // namespace
}  // namespace nestprof::collector
