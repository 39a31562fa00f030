#pragma once

#include <string>
#include <string_view>

// Text for HTML and XML, between tags or in a quoted attribute.
namespace nestprof::report {

// For text that is printable already.
std::string escape_markup(std::string_view text);

std::string escape_bytes(std::string_view bytes);

}  // namespace nestprof::report
