#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>

#include "tests/report/documents.h"

namespace nestprof::report {
namespace {

using test::rendered;

std::size_t count_characters(const std::string& text) {
  return std::ranges::count_if(text, [](char c) { return (c & 0xc0) != 0x80; });
}

RC_GTEST_PROP(Render, NoBytesReachATerminalAsControlCharacters, (const std::string& text)) {
  const auto is_control = [](unsigned char c) {
    return c < ' ' && c != '\n' && c != '\r' && c != '\t';
  };
  Document document = test::document_full_of(text);
  document.tables.pop_back();
  for (const Format format :
       {Format::kText, Format::kMarkdown, Format::kHtml, Format::kCsv, Format::kJson}) {
    RC_ASSERT(std::ranges::none_of(rendered(document, format), is_control));
  }
}

RC_GTEST_PROP(Render, NoBytesAddATagToAPage, (const std::string& text)) {
  const auto count_tags = [](const std::string& content) {
    return std::ranges::count(rendered(test::document_full_of("a" + content), Format::kHtml), '<');
  };
  RC_ASSERT(count_tags(text) == count_tags(""));
}

RC_GTEST_PROP(Render, TextFitsItsWidthAndKeepsEveryNumber, ()) {
  const auto width = *rc::gen::inRange<std::size_t>(40, 160);
  const int runs = *rc::gen::inRange(1, 12);
  const int depth = *rc::gen::inRange(1, 30);
  const std::string name(*rc::gen::inRange<std::size_t>(1, 200), 'n');
  Table table = test::loop_tree();
  table.rows.clear();
  for (int run = 0; run < runs; ++run) {
    for (int level = 0; level < depth; ++level) {
      const std::size_t index = table.rows.size();
      table.rows.push_back(test::tree_row(run, name + std::to_string(level),
                                          level > 0 ? std::optional(index - 1) : std::nullopt,
                                          1000.25 + static_cast<double>(index)));
    }
  }
  const std::string text = rendered(table, Format::kText, {.width = width});
  for (const std::string& line : test::lines_of(text)) RC_ASSERT(count_characters(line) <= width);
  for (std::size_t index = 0; index < table.rows.size(); ++index) {
    RC_ASSERT(text.find(std::to_string(1000 + index) + ".25") != std::string::npos);
  }
}

}  // namespace
}  // namespace nestprof::report
