#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <tuple>
#include <vector>

#include "tickwise/core/time.hpp"

namespace tickwise {

/// Streaming mean, variance, extremes and quantiles of weighted observations. Its memory follows
/// the range of the values, not their number. With no observations every figure is NaN.
class Tally {
 public:
  /// `value` must be finite and `weight` not negative.
  void add(double value, double weight = 1);
  /// Adds each with weight 1, several times as fast.
  void add(std::span<const double> values);
  /// Merge tallies in a fixed order, such as by entity id, to get the same bits on every run.
  void merge(const Tally& other);

  [[nodiscard]] double weight() const { return weight_; }
  [[nodiscard]] double mean() const { return if_observed(mean_); }
  /// The variance of the observations themselves, without Bessel's correction.
  [[nodiscard]] double variance() const { return if_observed(squared_deviations_ / weight_); }
  [[nodiscard]] double min() const { return if_observed(min_); }
  [[nodiscard]] double max() const { return if_observed(max_); }

  /// The smallest value with at least a share `q` of the weight at or below it, within 0.4%.
  /// Values of eight significant bits, such as the integers up to 256, come back exactly.
  [[nodiscard]] double quantile(double q) const;

  /// The weight of the observations up to `value`, within the same margin.
  [[nodiscard]] double weight_up_to(double value) const;

  /// References to all its plain values, for saving and restoring it.
  auto fields() {
    return std::tie(weight_, mean_, squared_deviations_, min_, max_, negative_.first,
                    negative_.weights, zero_weight_, positive_.first, positive_.weights);
  }

 private:
  /// Weights of magnitudes, binned by the leading bits of their floating-point form.
  struct Bins {
    std::uint32_t first = 0;
    std::vector<double> weights;

    void add(std::uint32_t bin, double weight);
    void merge(const Bins& other);
  };

  [[nodiscard]] double if_observed(double figure) const {
    return weight_ > 0 ? figure : std::numeric_limits<double>::quiet_NaN();
  }
  void add_moments(double weight, double mean, double squared_deviations);

  double weight_ = 0;
  double mean_ = 0;
  double squared_deviations_ = 0;
  double min_ = std::numeric_limits<double>::infinity();
  double max_ = -std::numeric_limits<double>::infinity();
  Bins negative_;
  double zero_weight_ = 0;
  Bins positive_;
};

/// A level that changes in steps, such as a queue length, weighted by how long each value held.
class Level {
 public:
  /// Time before `measure_from` is warm-up, and does not count.
  explicit Level(Ticks measure_from = {}) : since_(measure_from) {}

  /// The level is 0 until first set. `now` never goes back.
  void set(Ticks now, double value);

  /// `set` for a count, in a few instructions.
  [[gnu::always_inline]] void set_count(Ticks now, std::size_t count) {
    hold_until(now);
    count_ = count;
    value_ = static_cast<double>(static_cast<std::ptrdiff_t>(count));
  }

  [[nodiscard]] double value() const { return value_; }

  /// Forgets the past, and keeps the value.
  void restart(Ticks measure_from);

  /// The statistics up to `now`, with ticks as weights.
  [[nodiscard]] Tally until(Ticks now) const;

 private:
  /// Most levels are small counts. Their time goes to a table, at a fraction of a tally's cost.
  [[gnu::always_inline]] void hold_until(Ticks now) {
    const Ticks end = std::max(now, since_);
    if (count_ < time_at_count_.size()) [[likely]] {
      time_at_count_[count_] += (end - since_).count;
    } else {
      hold_slowly(end - since_);
    }
    since_ = end;
  }
  void hold_slowly(Ticks time);

  Ticks since_;
  double value_ = 0;
  std::size_t count_ = 0;  ///< the value, or beyond the table if that is not a small count
  std::vector<std::int64_t> time_at_count_;
  Tally other_values_;
};

/// The half-width of a 95% interval for the mean of at least 2 normal samples, in standard errors.
double student_factor(std::size_t samples);

/// Busy time over available time. It stays defined when the capacity is zero for a while.
double utilization(const Level& busy, const Level& capacity, Ticks now);

}  // namespace tickwise
