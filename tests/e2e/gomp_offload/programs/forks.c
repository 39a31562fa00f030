// Forks with data on the device, while another thread runs directives.
#include <pthread.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

static double held[1000], busy[1000];
static atomic_int done;

static void* work(void* unused) {
  while (!done) {
#pragma acc update device(busy) if_present
  }
  return unused;
}

int main(void) {
#pragma acc enter data copyin(held)
  pthread_t thread;
  pthread_create(&thread, 0, work, 0);
  int failed = 0;
  for (int i = 0; i < 20; ++i) {
    if (fork() == 0) {
      alarm(10);
#pragma acc exit data copyout(held)
      _exit(0);
    }
    int status;
    wait(&status);
    failed |= status != 0;
  }
  done = 1;
  pthread_join(thread, 0);
#pragma acc exit data delete (held)
  return failed;
}
