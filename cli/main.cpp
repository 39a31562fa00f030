#include <exception>

#include "cli/arguments.h"
#include "cli/terminal.h"

int main(int argc, char** argv) {
  constexpr int kErrorStatus = 2;
  try {
    return nestprof::cli::parse_arguments({argv + 1, argv + argc})();
  } catch (const std::exception& error) {
    nestprof::cli::tell(error.what());
    return kErrorStatus;
  }
}
