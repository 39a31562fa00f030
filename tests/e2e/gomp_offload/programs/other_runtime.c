/* Another vendor's OpenACC runtime, or with -DPROGRAM its user. */
#include <stddef.h>

void* acc_copyin(void* data, size_t bytes);

#ifdef PROGRAM
int main(void) {
  static char data[100];
  return acc_copyin(data, 42) == data + 42 ? 0 : 1;
}
#else
void* acc_copyin(void* data, size_t bytes) { return (char*)data + bytes; }
#endif
