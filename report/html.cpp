#include <ostream>
#include <set>

#include "report/formats.h"
#include "report/markup.h"
#include "report/plots.h"
#include "report/sheet.h"

namespace nestprof::report {
namespace {

constexpr std::string_view kPage =
#include "page.html.inc"
    ;
constexpr std::string_view kStyle =
#include "page.css.inc"
    ;

constexpr std::size_t kLongText = 70;

std::string tooltip(std::string_view definition) {
  return definition.empty() ? "" : " title=\"" + escape_markup(definition) + '"';
}

std::string_view alignment(const Heading& heading) {
  return heading.numeric ? " class=\"number\"" : "";
}

void write_line(std::ostream& out, const Sheet& sheet, const Line& line) {
  const bool is_root = sheet.layout == Layout::kTree && line.depth == 0;
  const bool has_failed = line.row != nullptr && line.row->result == Result::kFailed;
  out << (has_failed ? "<tr class=\"failed\">" : is_root ? "<tr class=\"root\">" : "<tr>");
  for (std::size_t i = 0; i < line.cells.size(); ++i) {
    const Unit unit = sheet.headings[i].unit;
    if (unit == Unit::kInterval || unit == Unit::kTrend) {
      out << "<td class=\"plot\">" << svg_of(*line.row) << "</td>";
      continue;
    }
    // Long text in the last column pushes nothing out of view, and would make its row tall.
    const bool wraps = line.cells[i].size() > kLongText && i + 1 < line.cells.size();
    if (wraps && i > 0 && sheet.layout == Layout::kTree) {
      // Wrapped compile options would push a function's loops off the screen.
      out << "<td class=\"clipped\"" << tooltip(line.cells[i]);
    } else {
      out << "<td" << (wraps ? " class=\"wraps\"" : alignment(sheet.headings[i]));
    }
    if (i == 0 && line.depth > 0) out << " style=\"--depth:" << line.depth << '"';
    if (i == 0) out << tooltip(line.definition);
    out << '>' << (i == 0 ? line.mark : "") << escape_markup(line.cells[i]) << "</td>";
  }
  out << "</tr>\n";
}

// Tooltips alone would be out of reach on a keyboard, a touch screen or paper.
void write_definitions(std::ostream& out, const Sheet& sheet) {
  std::string list;
  std::set<std::string_view> seen;  // a column is repeated for each run
  const auto add = [&](std::string_view term, std::string_view definition) {
    if (definition.empty() || !seen.insert(definition).second) return;
    list += "<dt>" + escape_markup(term) + "</dt><dd>" + escape_markup(definition) + "</dd>\n";
  };
  for (const Heading& heading : sheet.headings) add(heading.title, heading.definition);
  for (const Line& line : sheet.lines) {
    if (!line.definition.empty()) add(line.cells.front(), line.definition);
  }
  if (list.empty()) return;
  out << "<details><summary>Definitions</summary><dl>\n" << list << "</dl></details>\n";
}

void write_sheet(std::ostream& out, const Sheet& sheet) {
  out << "<div class=\"scroll" << (sheet.layout == Layout::kRecord ? " record" : "")
      << "\" tabindex=\"0\"><table>\n<thead><tr>";
  for (const Heading& heading : sheet.headings) {
    out << "<th scope=\"col\"" << alignment(heading) << tooltip(heading.definition) << '>'
        << escape_markup(heading.title) << "</th>";
  }
  out << "</tr></thead>\n<tbody>\n";
  for (const Line& line : sheet.lines) write_line(out, sheet, line);
  out << "</tbody></table></div>\n";
  for (const std::string& note : sheet.notes)
    out << "<p class=\"note\">" << escape_markup(note) << "</p>\n";
  write_definitions(out, sheet);
}

void write_body(std::ostream& out, const Document& document, const Options& options) {
  for (const std::string& sentence : document.lead) {
    out << "<p>" << escape_bytes(sentence) << "</p>\n";
  }
  for (const std::string& notice : document.notices) {
    out << "<p class=\"notice\">" << escape_bytes(notice) << "</p>\n";
  }
  if (document.tables.size() > 1) {
    out << "<nav>\n";
    for (const Table& table : document.tables) {
      out << "<a href=\"#" << escape_bytes(table.name) << "\">" << escape_bytes(table.title)
          << "</a>\n";
    }
    out << "</nav>\n";
  }
  for (const Table& table : document.tables) {
    const Sheet sheet = lay_out(table, options.min_coverage, true);
    out << "<section id=\"" << escape_bytes(table.name) << "\">\n";
    if (!is_lone_table(document)) out << "<h2>" << escape_markup(sheet.title) << "</h2>\n";
    write_sheet(out, sheet);
    out << "</section>\n";
  }
}

}  // namespace

void write_html(std::ostream& out, const Document& document, const Options& options) {
  const std::string title =
      escape_bytes(is_lone_table(document) ? document.tables.front().title : document.title);
  // Slots are looked for in the template alone, never in what fills them.
  std::string_view rest = kPage;
  const auto copy_up_to = [&](std::string_view slot) -> std::ostream& {
    const std::size_t start = rest.find(slot);
    out << rest.substr(0, start);
    rest.remove_prefix(start + slot.size());
    return out;
  };
  copy_up_to("{{title}}") << title;
  copy_up_to("{{style}}") << kStyle;
  copy_up_to("{{title}}") << title;
  write_body(copy_up_to("{{body}}"), document, options);
  out << rest;
}

}  // namespace nestprof::report
