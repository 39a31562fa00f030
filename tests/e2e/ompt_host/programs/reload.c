// Loads each library, calls it and closes it, so that the next is likely to take its address.
// Prints its count, and whether it is still loaded.
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

static void* use_each(void* paths) {
  for (char** path = paths; *path != NULL; ++path) {
    void* library = dlopen(*path, RTLD_NOW);
    if (library == NULL) break;
    ((void (*)(void))dlsym(library, "step"))();
    printf("%d ", *(int*)dlsym(library, "entries"));
    dlclose(library);
    puts(dlopen(*path, RTLD_NOW | RTLD_NOLOAD) == NULL ? "gone" : "loaded");
  }
  return NULL;
}

// usage: reload main|thread LIBRARY...
int main(int argc, char** argv) {
  // The runtimes come first, since they would stay and leave no room.
  if (argc < 2 || !dlopen("libgomp.so.1", RTLD_NOW) || !dlopen("libomp.so.5", RTLD_NOW)) return 1;
  if (strcmp(argv[1], "main") == 0) return use_each(argv + 2) != NULL;
  pthread_t thread;
  return pthread_create(&thread, NULL, use_each, argv + 2) || pthread_join(thread, NULL);
}
