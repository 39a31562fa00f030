// Uses an offload runtime if it seems to have one. It has none.
#include <stddef.h>
#include <stdio.h>

__attribute__((weak)) void acc_init(int type);
__attribute__((weak)) void* acc_copyin(void* data, size_t bytes);
__attribute__((weak)) void __tgt_rtl_init(void);

int main(void) {
  int data = 0;
  if (acc_init) acc_init(1);
  if (acc_copyin && acc_copyin(&data, sizeof data) != NULL) return 1;
  if (__tgt_rtl_init) __tgt_rtl_init();
  puts("done");
  return 0;
}
