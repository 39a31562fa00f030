// A user's own tool, for both interfaces. It says what reached it.

#include <stdio.h>

static void on_upload(void* profile, void* event, void* api) { fputs("tool: upload\n", stderr); }

void acc_register_library(void (*add)(int, void*, int), void* remove, void* lookup) {
  add(20, on_upload, 0);
}

static int initialize(void* lookup, int device, void* data) {
  fputs("tool: started\n", stderr);
  return 1;
}

static void finalize(void* data) {}

void* ompt_start_tool(unsigned version, const char* runtime) {
  static void* tool[3] = {initialize, finalize};
  return tool;
}
