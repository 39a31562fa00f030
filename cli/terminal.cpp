#include "cli/terminal.h"

#include <sys/ioctl.h>

#include <cstdlib>
#include <iostream>

#include "cli/values.h"
#include "report/printable.h"

namespace nestprof::cli {

std::optional<std::size_t> terminal_width(int fd) {
  winsize size{};
  if (ioctl(fd, TIOCGWINSZ, &size) == 0 && size.ws_col > 0) return size.ws_col;
  const char* variable = std::getenv("COLUMNS");
  const auto columns = parse_number<std::size_t>(variable ? variable : "");
  return columns > 0U ? columns : std::nullopt;
}

void tell(std::string_view message) {
  // One write, so that the lines of several ranks do not mix.
  std::cerr << "nestprof: " + report::printable(message) + '\n';
}

}  // namespace nestprof::cli
