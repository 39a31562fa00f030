#pragma once

#include <string>
#include <string_view>

namespace nestprof::report {

// Makes any bytes safe to show: invalid UTF-8, control characters and direction overrides become
// U+FFFD. Tabs and line breaks stay.
std::string printable(std::string_view bytes);

// The same, with tabs and line breaks as spaces.
std::string printable_line(std::string_view bytes);

}  // namespace nestprof::report
