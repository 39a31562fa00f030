#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <string>
#include <tuple>

#include "db/sqlite.h"

namespace nestprof::db {

// Inserts into a table of integers, many rows to a statement, which halves the cost of each.
template <std::size_t kColumns>
class IntegerRows {
 public:
  IntegerRows(const Database& database, std::string_view table)
      : many_(database.prepare(insert(table, kRows))), one_(database.prepare(insert(table, 1))) {}

  template <typename... Values>
  void add(Values... values) {
    static_assert(sizeof...(values) == kColumns);
    ((waiting_[size_++] = static_cast<std::int64_t>(values)), ...);
    if (size_ < waiting_.size()) return;
    run(many_, waiting_);
    size_ = 0;
  }

  // The last rows are not in the table before this.
  void flush() {
    for (std::size_t start = 0; start < size_; start += kColumns) {
      std::array<std::int64_t, kColumns> row{};
      std::copy_n(waiting_.begin() + start, kColumns, row.begin());
      run(one_, row);
    }
    size_ = 0;
  }

 private:
  static constexpr std::size_t kRows = 16;

  static std::string insert(std::string_view table, std::size_t rows) {
    std::string row = "(?";
    for (std::size_t column = 1; column < kColumns; ++column) row += ",?";
    // With FAIL, SQLite need not be ready to undo a statement that is half done.
    std::string sql = fmt::format("INSERT OR FAIL INTO {} VALUES {})", table, row);
    for (; rows > 1; --rows) sql += fmt::format(",{})", row);
    return sql;
  }

  static void run(Statement& statement, const auto& values) {
    std::apply([&](const auto&... each) { statement.run(each...); }, values);
  }

  Statement many_;
  Statement one_;
  std::array<std::int64_t, kRows * kColumns> waiting_{};
  std::size_t size_ = 0;
};

}  // namespace nestprof::db
