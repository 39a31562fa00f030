#include "collector/logs/offload/failures.h"

#include "collector/logs/text.h"

namespace nestprof::collector::logs::offload {
namespace {

using Failure = db::log::Offload::Failure;

constexpr std::string_view kSanitizersMark = "=========";

std::string_view after(std::string_view text, std::string_view word) {
  const std::size_t at = find_word(text, word);
  return at == std::string_view::npos ? "" : text.substr(at + word.size());
}

std::string first_word(std::string_view text) {
  return std::string(text.substr(0, text.find_first_of(" .")));
}

}  // namespace

bool is_sanitizers(std::string_view text) {
  return take(text, kSanitizersMark) && (text.empty() || is_space(text.front()));
}

std::optional<Failure> read_failure(std::string_view text) {
  if (std::string_view said = after(text, "========= "); !said.empty()) {
    if (take(said, "program hit ")) {
      return Failure{first_word(after(said, " call to ")), first_word(said)};
    }
    if (begins(said, "invalid __")) {
      return Failure{"", std::string(said.substr(0, find_word(said, " of size")))};
    }
  }
  const std::string_view call = after(text, "call to cu");
  const std::string_view error = after(call, " returned error ");
  if (error.empty()) return std::nullopt;
  return Failure{"cu" + first_word(call), "error " + std::string(error)};
}

}  // namespace nestprof::collector::logs::offload
