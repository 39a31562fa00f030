/* Runs a library's main as Python runs an extension, with libgomp outside the global scope. */
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char** argv) {
  void* library = dlopen(argv[1], RTLD_NOW | RTLD_LOCAL);
  if (library == NULL) return fprintf(stderr, "%s\n", dlerror());
  int (*library_main)(int, char**) = (int (*)(int, char**))dlsym(library, "main");
  return library_main(argc - 1, argv + 1);
}
