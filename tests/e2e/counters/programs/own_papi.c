// Counts its own page faults with PAPI, and shuts PAPI down before it has done its work.
#include <papi.h>

#include "touch.h"

int main(void) {
  int set = PAPI_NULL;
  long long faults = 0;
  if (PAPI_is_initialized() != PAPI_NOT_INITED ||
      PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT ||
      PAPI_create_eventset(&set) != PAPI_OK ||
      PAPI_add_named_event(set, "perf::PAGE-FAULTS") != PAPI_OK || PAPI_start(set) != PAPI_OK) {
    return 1;
  }
  touch(10000);
  if (PAPI_stop(set, &faults) != PAPI_OK || llabs(faults - 10000) > 100) return 2;
  PAPI_shutdown();
  touch(90000);
  expect(100000);
  return 0;
}
