#pragma once

#include <functional>
#include <iosfwd>
#include <string_view>

namespace nestprof::report {

struct Frame {
  std::string_view title;
  std::string_view style;               // beside the one that all pages share
  std::string_view scripts = "'none'";  // those that may run, as a Content-Security-Policy says it
};

// Writes an HTML file, whose body `write_body` fills.
void write_framed(std::ostream& out, const Frame& frame, const std::function<void()>& write_body);

}  // namespace nestprof::report
