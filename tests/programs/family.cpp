// family PLUGIN: works for the same time in a thread, a forked child, a library that it loads and
// unloads, and before and after an exec.
#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <thread>

#include "work.h"

namespace family {

constexpr double kSeconds = 0.2;

[[gnu::noipa]] void in_thread() { work_for(kSeconds); }
[[gnu::noipa]] void in_child() { work_for(kSeconds); }
[[gnu::noipa]] void before_exec() { work_for(kSeconds); }
[[gnu::noipa]] void after_exec() { work_for(kSeconds); }

}  // namespace family

int main(int argc, char** argv) {
  if (argc == 1) {
    family::after_exec();
    return 0;
  }
  std::thread(family::in_thread).join();
  if (fork() == 0) {
    family::in_child();
    _exit(0);
  }
  wait(nullptr);
  void* plugin = dlopen(argv[1], RTLD_NOW);
  reinterpret_cast<void (*)(double)>(dlsym(plugin, "in_plugin"))(family::kSeconds);
  dlclose(plugin);
  family::before_exec();
  execl(argv[0], argv[0], nullptr);
  return 1;
}
