#include "queueing/estimate.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace tickwise::queueing {

double Estimator::find_errors(std::span<const Part> parts) {
  Part total;
  for (const Part& part : parts) {
    total.numerator += part.numerator;
    total.denominator += part.denominator;
  }
  const double value = total.denominator > 0 ? total.numerator / total.denominator : kUnknown;
  errors_.clear();
  for (const Part& part : parts) {
    errors_.push_back((part.numerator - (value * part.denominator)) / total.denominator);
  }
  return value;
}

double Estimator::lag_one() const {
  const double squares = std::inner_product(errors_.begin(), errors_.end(), errors_.begin(), 0.0);
  return squares > 0
             ? std::inner_product(errors_.begin() + 1, errors_.end(), errors_.begin(), 0.0) /
                   squares
             : 0;
}

double Estimator::correlation(std::span<const Part> parts) {
  const double value = find_errors(parts);
  // In a model with nothing random, the errors are only those of rounding.
  const auto is_negligible = [&](double error) { return std::abs(error) < 1e-6 * value; };
  return std::ranges::all_of(errors_, is_negligible) ? 0 : lag_one();
}

Estimate Estimator::estimate(std::span<const Part> parts) {
  const double value = find_errors(parts);
  // Rounding can take a difference of large sums just below zero.
  const Estimate bare{value < 0 ? 0 : value};
  if (parts.size() < 2 || std::isnan(value)) {
    return bare;
  }
  // Neighbours are pooled into groups that are near enough independent.
  const double correlation = lag_one();
  std::size_t wanted = 12;
  if (correlation > 0.25) {
    wanted = correlation > 0.5 ? 4 : 6;
  }
  const std::size_t groups =
      runs_ >= std::max<std::size_t>(wanted, 6) ? runs_ : std::min(parts.size(), wanted);
  std::vector<double> pooled(groups);
  double squares = 0;
  double cubes = 0;
  for (std::size_t i = 0; i < errors_.size(); ++i) {
    pooled[i * groups / errors_.size()] += errors_[i];
    squares += errors_[i] * errors_[i];
    cubes += errors_[i] * errors_[i] * errors_[i];
  }
  const auto count = static_cast<double>(groups);
  const double deviation = std::sqrt(
      std::inner_product(pooled.begin(), pooled.end(), pooled.begin(), 0.0) * count / (count - 1));
  if (!factors_.contains(groups)) {
    factors_[groups] = student_factor(groups);
  }
  // A run that has missed its share of long queues is both too low and too sure of itself. The
  // Cornish-Fisher term for skewness moves the interval; ours is symmetric, so it is widened.
  const double t = factors_[groups];
  const double skewness = std::pow(squares, 1.5) > 0 ? std::abs(cubes) / std::pow(squares, 1.5) : 0;
  return {bare.value, deviation * (t + (skewness * ((2 * t * t) + 1) / 6))};
}

}  // namespace tickwise::queueing
