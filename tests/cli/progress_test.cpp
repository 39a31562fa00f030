#include "cli/progress.h"

#include <fcntl.h>
#include <gtest/gtest.h>

#include <array>
#include <cstdlib>
#include <string>

#include "db/descriptor.h"

namespace nestprof::cli {
namespace {

using namespace std::chrono_literals;

// What comes out of `reader` when work that is never finished reports to `writer`.
std::string shown(const Descriptor& reader, const Descriptor& writer,
                  Progress::Clock::duration delay) {
  Progress(writer.get(), delay).callback()("merging", 1, 3);
  EXPECT_EQ(write(writer.get(), "$", 1), 1);
  std::string text;
  for (char c = 0; read(reader.get(), &c, 1) == 1 && c != '$';) text += c;
  return text;
}

std::string shown_on_a_terminal(Progress::Clock::duration delay) {
  const Descriptor screen(posix_openpt(O_RDWR | O_NOCTTY));
  EXPECT_EQ(unlockpt(screen.get()), 0);
  return shown(screen, Descriptor(open(ptsname(screen.get()), O_WRONLY | O_NOCTTY)), delay);
}

TEST(Progress, IsShownOnATerminalAndErasedAtTheEnd) {
  EXPECT_EQ(shown_on_a_terminal(0s), "\rnestprof: merging: 1 of 3\x1b[K\r\x1b[K");
}

TEST(Progress, IsNotShownForQuickWork) { EXPECT_EQ(shown_on_a_terminal(1h), ""); }

TEST(Progress, IsNotShownInALog) {
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  EXPECT_EQ(shown(Descriptor(ends[0]), Descriptor(ends[1]), 0s), "");
}

}  // namespace
}  // namespace nestprof::cli
