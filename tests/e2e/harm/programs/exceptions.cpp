// Two threads throw through several frames, so that samples land inside the unwinder and its locks.
#include <cstdio>
#include <ctime>
#include <thread>

namespace {

thread_local int destroyed = 0;

struct Guard {
  ~Guard() { ++destroyed; }
};

[[gnu::noipa]] void descend(int depth) {
  const Guard guard;
  if (depth == 0) throw depth;
  if (depth > 0) descend(depth - 1);
}

void throw_many() {
  int caught = 0;
  for (int i = 0; i < 6000; ++i) {
    try {
      descend(8);
    } catch (int) {
      ++caught;
    }
  }
  std::printf("caught %d, destroyed %d\n", caught, destroyed);
}

}  // namespace

int main() {
  std::thread other(throw_many);
  throw_many();
  other.join();
  std::FILE* file = std::fopen("cpu.txt", "w");
  std::fprintf(file, "%f\n", static_cast<double>(std::clock()) / CLOCKS_PER_SEC);
  std::fclose(file);
  return 3;
}
