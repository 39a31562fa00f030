#include <dlfcn.h>
#include "habits.h"

static void close_descriptors(void) {
  work(40);
  const int output = fcntl(STDOUT_FILENO, F_DUPFD, 200);
  for (int descriptor = 0; descriptor < 200; ++descriptor) close(descriptor);
  pthread_join(start_thread(working_thread), NULL);
  for (int i = 0; i < 4; ++i) dprintf(output, "opened %d\n", open("/dev/null", O_RDWR));
  work(40);
}

static int last = -1;
static void* work_and_free_descriptors(void* unused) {
  work(60);
  for (int i = 0; i < 8; ++i) close(last - i);
  return unused;
}

static void use_all_descriptors(void) {
  for (int next; (next = dup(STDIN_FILENO)) >= 0;) last = next;
  printf("last: %d\n", last);
  pthread_join(start_thread(work_and_free_descriptors), NULL);
  pthread_join(start_thread(working_thread), NULL);
}

static pthread_barrier_t barrier;
static void* work_when_all_are_there(void* milliseconds) {
  pthread_barrier_wait(&barrier);
  work((int)(long)milliseconds);
  return NULL;
}

// They all live at once, and the program needs descriptors while they start.
static int run_crowd(int count, long milliseconds) {
  pthread_t threads[count];
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 256 << 10);
  pthread_barrier_init(&barrier, NULL, count);
  int failures = 0;
  for (int i = 0; i < count; ++i) {
    if (pthread_create(&threads[i], &attributes, work_when_all_are_there, (void*)milliseconds)) {
      abort();
    }
    failures += close(open("/dev/null", O_RDONLY)) != 0;
  }
  for (int i = 0; i < count; ++i) pthread_join(threads[i], NULL);
  pthread_barrier_destroy(&barrier);
  return failures;
}

static void crowd(void) {
  printf("%d failures\n", run_crowd(150, 1));
  work(60);
}

static void thousands_of_threads(void) {
  printf("%d failures\n", run_crowd(1000, 0) + run_crowd(1000, 0));
  work(60);
}

static void* reload(void* unused) {
  int failures = 0;
  for (int i = 0; i < 200; ++i) {
    void* library = dlopen("libresolv.so.2", RTLD_NOW);
    failures += library == NULL || dlclose(library) != 0 || dlerror() != NULL;
    if (i % 4 == 0) work(1);
  }
  printf("%d failures\n", failures);
  return unused;
}

static void reloads(void) {
  const pthread_t other = start_thread(reload);
  reload(NULL);
  pthread_join(other, NULL);
  printf("still loaded: %d\n", dlopen("libresolv.so.2", RTLD_NOW | RTLD_NOLOAD) != NULL);
}

static void* allocate(void* unused) {
  void* blocks[64] = {NULL};
  for (int i = 0; i < 40000; ++i) blocks[i % 64] = realloc(blocks[i % 64], i * 7919 % 9973 + 1);
  for (int i = 0; i < 64; ++i) free(blocks[i]);
  return working_thread(unused);
}

static void allocations(void) {
  Dl_info owner;
  dladdr(dlsym(RTLD_DEFAULT, "malloc"), &owner);
  printf("malloc is from %s\n", basename(owner.dli_fname));
  const pthread_t thread = start_thread(allocate);
  allocate(NULL);
  pthread_join(thread, NULL);
  const pid_t child = fork();
  if (child == 0) _exit(allocate(NULL) != NULL);
  printf("child: %d\n", status_of(child));
}

static void overflow(void) {
  volatile char* volatile block = malloc(8);
  block[8] = 1;
}

const struct habit resource_habits[] = {{"close_descriptors", close_descriptors},
                                        {"use_all_descriptors", use_all_descriptors},
                                        {"crowd", crowd},
                                        {"thousands_of_threads", thousands_of_threads},
                                        {"reloads", reloads},
                                        {"allocations", allocations},
                                        {"overflow", overflow},
                                        {NULL, NULL}};
