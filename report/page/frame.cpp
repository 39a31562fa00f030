#include "report/page/frame.h"

#include <ostream>

#include "report/markup.h"

namespace nestprof::report {
namespace {

constexpr std::string_view kFrame =
#include "page/frame.html.inc"
    ;
constexpr std::string_view kBaseStyle =
#include "page/base.css.inc"
    ;
constexpr std::string_view kDarkStyle =
#include "page/dark.css.inc"
    ;

}  // namespace

void write_framed(std::ostream& out, const Frame& frame, const std::function<void()>& write_body) {
  // Slots are looked for in the template alone, never in what fills them.
  std::string_view rest = kFrame;
  const auto copy_up_to = [&](std::string_view slot) -> std::ostream& {
    const std::size_t start = rest.find(slot);
    out << rest.substr(0, start);
    rest.remove_prefix(start + slot.size());
    return out;
  };
  copy_up_to("{{scripts}}") << frame.scripts;
  copy_up_to("{{title}}") << escape_bytes(frame.title);
  copy_up_to("{{style}}") << kBaseStyle << frame.style;
  copy_up_to("{{dark}}") << kDarkStyle;
  copy_up_to("{{body}}");
  write_body();
  out << rest;
}

}  // namespace nestprof::report
