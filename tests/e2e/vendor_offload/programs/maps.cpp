#include <cstdio>

namespace {

class Field {
 public:
  void scale() {
#pragma omp target map(values_ [0:count_])  // member
    for (int i = 0; i < count_; ++i) values_[i] *= 2;
  }

 private:
  int count_ = 64;
  double* values_ = new double[64]();
};

struct Vector {
  long size;
  double* data;
};

}  // namespace

#pragma omp declare mapper(Vector v) map(v, v.data [0:v.size])

double rows[4][100];
double line[50];
double plane[6][8];

int main() {
  Field field;
  field.scale();

  Vector one{1, new double[1]()};
  Vector many{30, new double[30]()};
#pragma omp target map(one, many)  // mapper
  many.data[0] = one.data[0] + 1;

#pragma omp parallel for num_threads(4)
  for (int row = 0; row < 4; ++row) {
    double* own = rows[row];
    for (int step = 0; step < 50; ++step) {
#pragma omp target data map(own [0:100])  // threads
      {
#pragma omp target
        own[0] += 1;
      }
    }
  }

#pragma omp target enter data map(to : line, plane) nowait depend(out : line)  // enter nowait
#pragma omp target map(line) nowait depend(inout : line)                       // target nowait
  line[0] = 7;
#pragma omp target update from(line [0:5]) nowait depend(inout : line)  // update nowait
#pragma omp target exit data map(from : line) nowait depend(in : line)  // exit nowait
#pragma omp taskwait
#pragma omp target update to(plane [1:3] [2:1])   // strided
#pragma omp target exit data map(delete : plane)  // delete
  std::printf("%g %g %g\n", many.data[0], rows[3][0], line[0]);
}
