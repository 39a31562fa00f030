#pragma once

#include <sys/un.h>

#include <array>
#include <string_view>

#include "inject/settings.h"
#include "inject/wire.h"

namespace nestprof::wire {

// A message of this kind, with the state of the calling thread.
Message make_message(Kind kind);

// The way to the collector of this run, host and job step. After `open`, every call is
// async-signal-safe, and none waits for more than a few seconds.
class Channel {
 public:
  // `library_folder` holds the collector.
  void open(const Settings& settings, std::string_view library_folder);

  // Sends without waiting for an answer. False if that failed.
  bool tell(const Message& message, std::string_view text = {}) const;

  // Sends, with `descriptor` if it is not negative, and waits for the answer.
  Answer ask(const Message& message, int descriptor = -1, std::string_view text = {}) const;

  // The same, but starts the collector if there is none, and gives up at once on one that has
  // let another process wait in vain.
  Answer start_and_ask(const Message& message, int descriptor = -1,
                       std::string_view text = {}) const;

 private:
  enum class Outcome { kSent, kNobodyThere, kFailed };

  Outcome send(int socket, const Message& message, int descriptor, std::string_view text) const;
  Outcome exchange(const Message& message, int descriptor, std::string_view text,
                   Answer& answer) const;
  bool start_collector() const;
  sockaddr_un stall_address() const;
  void mark_as_stalled() const;
  bool is_marked_as_stalled() const;

  sockaddr_un address_{};
  std::array<char, PATH_MAX> collector_{};
  SettingsText settings_{};
  std::array<char, 48> step_{};
  const char* library_path_ = nullptr;
};

}  // namespace nestprof::wire
