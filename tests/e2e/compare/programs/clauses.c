// The tests rebuild it with a clause that moves more.

enum { kCells = 1000 };
double field[kCells];
volatile double sink;

int main(void) {
#pragma acc parallel loop copyin(field)
  for (int i = 0; i < kCells; ++i) field[i] = i;
  for (int i = 0; i < 30000000; ++i) sink = 0.5 * sink + 1;
}
