// A libFuzzer target for the parser that NESTPROF_FUZZ_FORMAT names. scripts/fuzz runs it.
#include <cstdint>
#include <cstdlib>
#include <sstream>

#include "collector/logs/line_reader.h"
#include "collector/logs/parser.h"
#include "db/error.h"

namespace logs = nestprof::collector::logs;

namespace {

const logs::Format& chosen_format() {
  const char* name = std::getenv("NESTPROF_FUZZ_FORMAT");
  for (const logs::Format& format : logs::kFormats) {
    if (name != nullptr && format.name == name) return format;
  }
  std::abort();
}

void parse(const logs::Format& format, const std::string& text) {
  std::istringstream input(text);
  logs::LineReader reader(input, "input");
  const auto parser = format.make();
  bool is_own = false;
  for (logs::Line line; reader.next(line);) is_own |= parser->read(line) == logs::Reading::kOwn;
  if (!is_own) return;
  auto runs = parser->finish();
  if (format.join != nullptr) format.join(std::move(runs));
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const logs::Format& format = chosen_format();
  try {
    parse(format, std::string(data, data + size));
  } catch (const nestprof::Error&) {
    return 0;  // a refusal with a message is a right answer
  }
  return 0;
}
