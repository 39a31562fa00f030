#include "inject/channel.h"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/utsname.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>

#include "inject/raw_descriptor.h"
#include "inject/spawn.h"

namespace nestprof::wire {
namespace {

// The first answer may have to wait for the collector to load from a busy file system.
constexpr timespec kStartPatience = {10, 0};
constexpr timespec kPatience = {3, 0};
constexpr int kLongestQueue = INT_MAX;  // the kernel caps it; SOMAXCONN is 128 in old headers
constexpr int kMaxStarts = 3;
constexpr int kMaxAttempts = 1000;
constexpr timespec kPauseBetweenAttempts = {0, 1'000'000};

using namespace std::string_view_literals;
constexpr std::string_view kStallNotice =
    "stalled\0A collector did not answer for seconds, so processes ran on without it and part of "
    "their time is missing. Look for a stopped nestprof-collector, or a file system that hangs.\0"sv;

std::uint64_t hash(std::uint64_t state, std::string_view text) {
  for (const char c : text) state = (state ^ static_cast<unsigned char>(c)) * 0x100000001b3;
  return state * 0x100000001b3;
}

long make_socket() { return socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0); }

bool is_ours(int socket) {
  ucred peer{};
  socklen_t size = sizeof peer;
  return getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.uid == geteuid();
}

// False if the time ran out. The system call, unlike libc's wrapper, counts `patience` down.
bool await(int socket, timespec patience) {
  pollfd readable{socket, POLLIN, 0};
  long ready = 0;
  do {
    ready = syscall(SYS_ppoll, &readable, 1, &patience, nullptr, 0);
  } while (ready < 0 && errno == EINTR);
  return ready > 0;
}

}  // namespace

Message make_message(Kind kind) {
  Message message{.kind = kind};
  ThreadState& thread = message.thread;
  thread.pid = getpid();
  thread.tid = static_cast<std::int32_t>(syscall(SYS_gettid));
  timespec cpu{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &cpu);
  thread.cpu_nanoseconds = cpu.tv_sec * 1'000'000'000 + cpu.tv_nsec;
  rusage usage{};
  getrusage(RUSAGE_THREAD, &usage);
  thread.system_nanoseconds = usage.ru_stime.tv_sec * 1'000'000'000 + usage.ru_stime.tv_usec * 1000;
  prctl(PR_GET_NAME, thread.name.data());
  sched_getaffinity(0, sizeof thread.cpus, &thread.cpus);
  return message;
}

void Channel::open(const Settings& settings, std::string_view library_folder) {
  settings_ = format_settings(settings);
  step_ = slurm_step();
  std::snprintf(collector_.data(), collector_.size(), "%.*s/%s",
                static_cast<int>(library_folder.size()), library_folder.data(), kCollectorName);
  // The collector's own libraries may come from a module.
  constexpr std::string_view kLibraryPath = "LD_LIBRARY_PATH";
  const char* value = std::getenv(kLibraryPath.data());
  library_path_ = value == nullptr ? nullptr : value - kLibraryPath.size() - 1;

  // An abstract name leaves no file behind.
  utsname host{};
  uname(&host);
  const std::uint64_t key =
      hash(hash(hash(0xcbf29ce484222325, settings.run_folder.data()), host.nodename), step_.data());
  address_ = {.sun_family = AF_UNIX};
  std::snprintf(address_.sun_path + 1, sizeof address_.sun_path - 1, "nestprof/%u/%016lx",
                geteuid(), key);
}

Channel::Outcome Channel::send(int socket, const Message& message, int descriptor,
                               std::string_view text) const {
  // Bounds the wait for room in the collector's queue.
  const timeval patience{kPatience.tv_sec, 0};
  setsockopt(socket, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
  long connected = 0;
  do {
    connected = syscall(SYS_connect, socket, &address_, sizeof address_);
  } while (connected < 0 && errno == EINTR);
  if (connected < 0) return errno == ECONNREFUSED ? Outcome::kNobodyThere : Outcome::kFailed;
  if (!is_ours(socket)) return Outcome::kFailed;

  std::array<iovec, 2> pieces = {iovec{const_cast<Message*>(&message), sizeof message},
                                 iovec{const_cast<char*>(text.data()), text.size()}};
  msghdr header{.msg_iov = pieces.data(), .msg_iovlen = pieces.size()};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  if (descriptor >= 0) {
    header.msg_control = control.data();
    header.msg_controllen = control.size();
    cmsghdr* rights = CMSG_FIRSTHDR(&header);
    rights->cmsg_level = SOL_SOCKET;
    rights->cmsg_type = SCM_RIGHTS;
    rights->cmsg_len = CMSG_LEN(sizeof(int));
    std::memcpy(CMSG_DATA(rights), &descriptor, sizeof(int));
  }
  if (syscall(SYS_sendmsg, socket, &header, MSG_NOSIGNAL | MSG_DONTWAIT) >= 0)
    return Outcome::kSent;
  return errno == EPIPE || errno == ECONNRESET ? Outcome::kNobodyThere : Outcome::kFailed;
}

Channel::Outcome Channel::exchange(const Message& message, int descriptor, std::string_view text,
                                   Answer& answer) const {
  const RawDescriptor socket(make_socket());
  if (!socket) return Outcome::kFailed;
  const Outcome outcome = send(socket.get(), message, descriptor, text);
  if (outcome != Outcome::kSent) return outcome;
  const bool is_first = message.kind == Kind::kProcessStart || message.kind == Kind::kLaunchStart;
  if (!await(socket.get(), is_first ? kStartPatience : kPatience)) {
    // The end of a process waits for the file system, which says nothing of the collector.
    if (message.kind != Kind::kProcessEnd && message.kind != Kind::kLaunchEnd) mark_as_stalled();
    errno = ETIMEDOUT;
    return Outcome::kFailed;
  }
  // A collector whose last client has just left hangs up on those still in its queue.
  return syscall(SYS_read, socket.get(), &answer, sizeof answer) == sizeof answer
             ? Outcome::kSent
             : Outcome::kNobodyThere;
}

sockaddr_un Channel::stall_address() const {
  sockaddr_un address = address_;
  address.sun_path[sizeof address.sun_path - 1] = '!';
  return address;
}

// Without this, each command of a script would wait its turn for a collector that is stuck. The
// mark is a bound socket that travels with a notice, so its name lasts just until the collector
// reads its queue again, or dies.
void Channel::mark_as_stalled() const {
  const RawDescriptor mark(socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0));
  const sockaddr_un address = stall_address();
  if (bind(mark.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) return;
  shutdown(mark.get(), SHUT_RD);
  const RawDescriptor socket(make_socket());
  if (socket) send(socket.get(), make_message(Kind::kNotice), mark.get(), kStallNotice);
}

bool Channel::is_marked_as_stalled() const {
  const RawDescriptor probe(socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0));
  const sockaddr_un address = stall_address();
  return syscall(SYS_connect, probe.get(), &address, sizeof address) == 0;
}

// Whoever binds the name starts the collector; the others queue on its socket meanwhile.
bool Channel::start_collector() const {
  const RawDescriptor listener(make_socket());
  if (!listener ||
      bind(listener.get(), reinterpret_cast<const sockaddr*>(&address_), sizeof address_) != 0 ||
      listen(listener.get(), kLongestQueue) != 0) {
    return false;
  }
  const std::array<const char*, 4> argv = {collector_.data(), settings_.data(), step_.data()};
  const std::array<const char*, 2> environment = {library_path_};
  spawn_collector(argv.data(), environment.data(), listener.get());
  return true;
}

bool Channel::tell(const Message& message, std::string_view text) const {
  const RawDescriptor socket(make_socket());
  return socket && send(socket.get(), message, -1, text) == Outcome::kSent;
}

Answer Channel::ask(const Message& message, int descriptor, std::string_view text) const {
  Answer answer = Answer::kNone;
  exchange(message, descriptor, text, answer);
  return answer;
}

Answer Channel::start_and_ask(const Message& message, int descriptor, std::string_view text) const {
  Answer answer = Answer::kNone;
  if (is_marked_as_stalled()) return answer;
  int starts = 0;
  for (int attempt = 0; attempt < kMaxAttempts; ++attempt) {
    if (exchange(message, descriptor, text, answer) != Outcome::kNobodyThere) break;
    if (starts == kMaxStarts) break;
    if (start_collector()) {
      ++starts;
    } else {
      syscall(SYS_nanosleep, &kPauseBetweenAttempts, nullptr);
    }
  }
  return answer;
}

}  // namespace nestprof::wire
