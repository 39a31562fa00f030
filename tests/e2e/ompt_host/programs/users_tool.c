// A user's own OMPT tool, which prints a letter for each region.
#include <omp-tools.h>
#include <stdio.h>

static void on_region(void) { putchar('r'); }

static int initialize(ompt_function_lookup_t lookup, int device, ompt_data_t* data) {
  ((ompt_set_callback_t)lookup("ompt_set_callback"))(ompt_callback_parallel_begin, on_region);
  return 1;
}

static void finalize(ompt_data_t* data) {}

ompt_start_tool_result_t* ompt_start_tool(unsigned version, const char* runtime) {
  static ompt_start_tool_result_t tool = {initialize, finalize};
  return &tool;
}
