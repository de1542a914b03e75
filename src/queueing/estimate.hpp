#pragma once

#include <map>
#include <span>
#include <vector>

#include "tickwise/queueing/result.hpp"

namespace tickwise::queueing {

/// What one batch adds to a figure that is a ratio of sums.
struct Part {
  double numerator = 0;
  double denominator = 0;
};

/// Confidence intervals by batch means. The parts are those of `runs` replications, one after
/// another and equally many from each.
class Estimator {
 public:
  explicit Estimator(std::size_t runs) : runs_(runs) {}

  Estimate estimate(std::span<const Part> parts);
  /// Between the errors of successive parts. Near 0 it says that they are long enough.
  double correlation(std::span<const Part> parts);

 private:
  /// Fills `errors_`, and returns the figure.
  double find_errors(std::span<const Part> parts);
  [[nodiscard]] double lag_one() const;

  std::size_t runs_;
  std::vector<double> errors_;
  std::map<std::size_t, double> factors_;
};

}  // namespace tickwise::queueing
