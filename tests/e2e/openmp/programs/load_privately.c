// Loads each library as Python loads an extension, and has no OpenMP runtime of its own.

#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char** argv) {
  for (int i = 1; i < argc; ++i) {
    void* library = dlopen(argv[i], RTLD_NOW | RTLD_LOCAL);
    if (library == NULL) return 1;
    void (*step)(void) = (void (*)(void))dlsym(library, "step");
    for (int j = 0; j < 4; ++j) step();
    printf("%d\n", *(int*)dlsym(library, "entries"));
  }
}
