#include "report/markup.h"

#include "report/printable.h"

namespace nestprof::report {

std::string escape_markup(std::string_view text) {
  std::string result;
  for (const char c : text) {
    switch (c) {
      case '&':
        result += "&amp;";
        break;
      case '<':
        result += "&lt;";
        break;
      case '>':
        result += "&gt;";
        break;
      case '"':
        result += "&quot;";
        break;
      default:
        result += c;
    }
  }
  return result;
}

std::string escape_bytes(std::string_view bytes) { return escape_markup(printable_line(bytes)); }

}  // namespace nestprof::report
