#include "aggregate/compare/estimate.h"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <numeric>

namespace nestprof::aggregate::compare {
namespace {

constexpr double kMostBorrowedFreedom = 8;
constexpr double kLeastSamplingShare = 0.1;

double count(const Series& series) { return static_cast<double>(series.size()); }

// No sample in any run counts as half a sample, so that a ratio exists.
double level(const Series& series, double step) {
  return std::max({mean(series), step / 2 / count(series), 1e-9});
}

double squares(const Series& series, double step) {
  double sum = 0;
  for (const double value : series)
    sum += std::pow((value - mean(series)) / level(series, step), 2);
  return sum;
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[values.size() / 2] + values[(values.size() - 1) / 2]) / 2;
}

double quantile(std::optional<double> freedom, double risk) {
  const boost::math::students_t t(freedom.value_or(std::numeric_limits<double>::infinity()));
  return boost::math::quantile(boost::math::complement(t, risk));
}

double percent_of(double logarithm) { return 100 * std::expm1(logarithm); }

}  // namespace

double mean(const Series& series) {
  return series.empty() ? 0 : std::accumulate(series.begin(), series.end(), 0.0) / count(series);
}

void add(Series& sum, const Series& more) {
  sum.resize(std::max(sum.size(), more.size()));
  for (std::size_t run = 0; run < more.size(); ++run) sum[run] += more[run];
}

double Sides::variance() const {
  return freedom() > 0 ? (squares(base, base_step) + squares(now, now_step)) / freedom() : 0;
}

double Sides::sampling_variance() const {
  return (base_step / level(base, base_step) + now_step / level(now, now_step)) / 2;
}

Noise::Noise(const std::vector<Sides>& rows) {
  std::vector<double> shares;
  std::vector<double> surpluses;
  for (const Sides& row : rows) {
    if (row.freedom() < 1) continue;
    // Half of all variances from so few runs lie below this share of the true one.
    const double variance = row.variance() / std::pow(1 - 2.0 / (9 * row.freedom()), 3);
    surpluses.push_back(variance - row.sampling_variance());
    if (row.sampling_variance() > 0) shares.push_back(variance / row.sampling_variance());
  }
  if (!surpluses.empty()) between_runs_ = std::max(0.0, median(surpluses));
  if (!shares.empty()) sampling_share_ = std::clamp(median(shares), kLeastSamplingShare, 1.0);
}

Noise Noise::none() {
  Noise noise({});
  noise.sampling_share_ = noise.between_runs_ = 0;
  return noise;
}

double Noise::expected_variance(const Sides& sides) const {
  return sampling_share_ * sides.sampling_variance() + between_runs_;
}

Estimate::Estimate(const Sides& sides, const Noise& noise)
    : ratio_(std::log(level(sides.now, sides.now_step) / level(sides.base, sides.base_step))),
      variance_(noise.expected_variance(sides)) {
  if (const double own = sides.freedom(); own > 0) {
    const double borrowed = noise.is_none() ? 0 : std::min(kMostBorrowedFreedom, 2 * own);
    freedom_ = own + borrowed;
    variance_ = (own * sides.variance() + borrowed * variance_) / (own + borrowed);
  }
  error_ = std::sqrt(variance_ * (1 / count(sides.base) + 1 / count(sides.now)));
}

double Estimate::margin(double risk) const { return quantile(freedom_, risk) * error_; }

double Estimate::change() const { return percent_of(ratio_); }
double Estimate::low(double risk) const { return percent_of(ratio_ - margin(risk)); }
double Estimate::high(double risk) const { return percent_of(ratio_ + margin(risk)); }
double Estimate::strength() const { return std::abs(ratio_) / std::max(error_, 1e-12); }

int Estimate::runs_needed(double percent, double risk) const {
  constexpr int kMost = 1000;
  int runs = 2;
  for (; runs < kMost; ++runs) {
    const double own = 2.0 * runs - 2;
    const double t = quantile(own + std::min(kMostBorrowedFreedom, 2 * own), risk);
    if (t * std::sqrt(2 * variance_ / runs) <= std::log1p(percent / 100)) break;
  }
  return runs;
}

}  // namespace nestprof::aggregate::compare
