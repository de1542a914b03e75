#pragma once

#include <functional>
#include <span>
#include <vector>

#include "tickwise/core/random.hpp"

namespace tickwise {

/// A distribution of numbers that are not negative. It is an immutable value, checked when built.
/// `scv` is the squared coefficient of variation: the variance over the squared mean.
class Distribution {
 public:
  static Distribution deterministic(double value);
  static Distribution exponential(double mean);
  static Distribution erlang(double mean, std::int64_t phases);
  /// Two exponential branches that contribute equally to the mean.
  static Distribution hyperexponential(double mean, double scv);
  static Distribution lognormal(double mean, double scv);
  static Distribution uniform(double low, double high);
  static Distribution pareto(double mean, double shape);
  /// The CDF through the given points, joined by straight lines. `cumulative` ends at 1, and its
  /// first entry is the probability of exactly the first value.
  static Distribution piecewise_linear(std::vector<double> values, std::vector<double> cumulative);

  [[nodiscard]] double mean() const { return mean_; }
  [[nodiscard]] double variance() const { return variance_; }

  double sample(RandomStream& stream) const { return draw_(stream); }
  void sample(RandomStream& stream, std::span<double> samples) const;

 private:
  using Draw = std::function<double(RandomStream&)>;

  Distribution(double mean, double variance, Draw draw)
      : mean_(mean), variance_(variance), draw_(std::move(draw)) {}

  double mean_;
  double variance_;
  Draw draw_;
};

}  // namespace tickwise
