// Tells the collector of an exec before it happens. Afterwards the other threads are gone, and the
// new program may be one that does not load this library. libc's forms of exec do not call each
// other by their public names, so each needs a wrapper.

#include <alloca.h>
#include <unistd.h>

#include <cstdarg>
#include <cstddef>

#include "inject/lifecycle.h"
#include "inject/next.h"

namespace nestprof::inject {
namespace {

template <auto Wrapper, typename... Arguments>
int announce(const char* name, Arguments... arguments) {
  const bool is_known = ask_collector(wire::Kind::kExec, -1, {});
  const int result = next<Wrapper>(name)(arguments...);
  if (is_known) ask_collector(wire::Kind::kExecFailed, -1, {});
  return result;
}

// Calls `exec` with the words as an array. `rest` is left after the null that ends them.
template <typename Exec>
int with_array(const char* first, va_list& rest, Exec exec) {
  va_list counted;
  va_copy(counted, rest);
  std::size_t count = 1;
  for (const char* word = first; word != nullptr; word = va_arg(counted, char*)) ++count;
  va_end(counted);
  // Not from the heap, since this may be the child of a vfork.
  auto** words = static_cast<char**>(alloca(count * sizeof(char*)));
  words[0] = const_cast<char*>(first);
  for (std::size_t i = 1; i < count; ++i) words[i] = va_arg(rest, char*);
  return exec(words);
}

// These may be called after a fork or from a signal handler, where dlsym is not safe.
[[gnu::constructor]] void find_exec_functions() {
  next<::execv>("execv");
  next<::execvp>("execvp");
  next<::execve>("execve");
  next<::execvpe>("execvpe");
  next<::fexecve>("fexecve");
}

}  // namespace

NESTPROF_EXPORT int execv(const char* path, char* const* words) noexcept {
  return announce<::execv>("execv", path, words);
}

NESTPROF_EXPORT int execvp(const char* file, char* const* words) noexcept {
  return announce<::execvp>("execvp", file, words);
}

NESTPROF_EXPORT int execve(const char* path, char* const* words, char* const* variables) noexcept {
  return announce<::execve>("execve", path, words, variables);
}

NESTPROF_EXPORT int execvpe(const char* file, char* const* words, char* const* variables) noexcept {
  return announce<::execvpe>("execvpe", file, words, variables);
}

NESTPROF_EXPORT int fexecve(int file, char* const* words, char* const* variables) noexcept {
  return announce<::fexecve>("fexecve", file, words, variables);
}

NESTPROF_EXPORT int execl(const char* path, const char* first, ...) noexcept {
  va_list rest;
  va_start(rest, first);
  const int result = with_array(first, rest, [&](char** words) { return execv(path, words); });
  va_end(rest);
  return result;
}

NESTPROF_EXPORT int execlp(const char* file, const char* first, ...) noexcept {
  va_list rest;
  va_start(rest, first);
  const int result = with_array(first, rest, [&](char** words) { return execvp(file, words); });
  va_end(rest);
  return result;
}

NESTPROF_EXPORT int execle(const char* path, const char* first, ...) noexcept {
  va_list rest;
  va_start(rest, first);
  const int result = with_array(
      first, rest, [&](char** words) { return execve(path, words, va_arg(rest, char**)); });
  va_end(rest);
  return result;
}

}  // namespace nestprof::inject
