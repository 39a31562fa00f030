// Landing pads, virtual calls and the standard containers. It is compiled, never run.
#include <map>
#include <stdexcept>
#include <vector>

int next(int);
void visit(int);

struct Guard {
  Guard();
  ~Guard();
};

struct Shape {
  virtual ~Shape() = default;
  virtual double area() const = 0;
};

int retry_on_failure(int n) {
  int failures = 0;
  for (int i = 0; i < n; ++i) {
    try {
      const Guard guard;
      visit(i);
    } catch (const std::runtime_error&) {
      for (int k = next(i); k > 0; k = next(k)) ++failures;
    }
  }
  return failures;
}

void loop_only_through_handler() {
  for (;;) {
    try {
      visit(0);
      return;
    } catch (...) {
      visit(1);
    }
  }
}

double total_area(const std::vector<Shape*>& shapes, const std::vector<int>& order) {
  double total = 0;
  for (const int index : order) {
    if (index < 0) throw std::invalid_argument("negative");
    total += shapes.at(index)->area();
  }
  return total;
}

std::vector<std::vector<int>> triangle(int n) {
  std::vector<std::vector<int>> rows(n);
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j < i; ++j) rows[i].push_back(next(j));
  }
  return rows;
}

int most_common(const std::vector<int>& values) {
  std::map<int, int> counts;
  for (const int value : values) ++counts[value];
  int best = 0;
  for (const auto& [value, count] : counts) best = count > best ? count : best;
  return best;
}
