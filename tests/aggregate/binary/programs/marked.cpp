// The marks are as in marked.c. It is compiled, never run.
#include <algorithm>
#include <vector>

namespace physics {

class Field {
 public:
  double& at(int i) { return values_[i]; }
  int size() const { return static_cast<int>(values_.size()); }
  double total() const;

 private:
  std::vector<double> values_;
};

double Field::total() const {
  double sum = 0;
  for (const double value : values_) {  // @inner
    sum += value;
  }
  return sum;
}

void add(Field& a, Field& b) {
  const int n = a.size();
#pragma omp parallel for
  for (int i = 0; i < n; ++i) {  // @inner
    a.at(i) = std::max(a.at(i), b.at(i));
  }
}

template <typename T>
T trace(const std::vector<std::vector<T>>& rows) {
  T sum = 0;
#pragma omp parallel for schedule(dynamic) reduction(+ : sum)
  for (std::size_t i = 0; i < rows.size(); ++i) {       // @outer
    for (std::size_t j = 0; j < rows[i].size(); ++j) {  // @inner
      sum += rows[i][j];
    }
  }
  return sum;
}
template float trace(const std::vector<std::vector<float>>&);

void copy(std::vector<int>& to, const std::vector<int>& from) {
  const auto shift = [&](int by) {
    for (std::size_t i = 0; i < from.size(); ++i) {  // @inner
      to[i] = from[i] + by;
    }
  };
  shift(1);
  shift(to[0]);
}

}  // namespace physics
