#include "work.h"

void in_plugin(double seconds) { work_for(seconds); }
