#pragma once

#include <optional>
#include <span>
#include <vector>

#include "tickwise/core/units.hpp"

namespace tickwise::queueing {

/// A number that changes at given times: the servers on duty, or a rate. Times are in seconds.
class Schedule {
 public:
  /// `starts` rise from 0. With a `period` it all repeats, and otherwise the last value stays.
  Schedule(std::vector<double> starts, std::vector<double> values,
           std::optional<Duration> period = {});

  [[nodiscard]] std::span<const double> values() const { return values_; }
  [[nodiscard]] std::optional<Duration> period() const { return period_; }
  /// Whether it stays at zero in the end.
  [[nodiscard]] bool ends() const { return !period_ && values_.back() == 0; }

  /// Over a period, or else the last value.
  [[nodiscard]] double long_run_mean() const {
    return period_ ? cycle_area_ / period_->seconds : values_.back();
  }

  [[nodiscard]] double at(double time) const { return values_[locate(time).step]; }
  /// The start of the first step after `time`, or infinity.
  [[nodiscard]] double next_change(double time) const;
  /// The integral from 0 to `time`.
  [[nodiscard]] double area(double time) const;
  /// When the integral passes `area`, or infinity.
  [[nodiscard]] double time_of(double area) const;

 private:
  struct Position {
    double cycles;
    double cycle_start;
    std::size_t step;
  };
  [[nodiscard]] Position locate(double time) const;

  std::vector<double> starts_;
  std::vector<double> values_;
  std::optional<Duration> period_;
  std::vector<double> areas_;  ///< up to each start
  double cycle_area_ = 0;
};

}  // namespace tickwise::queueing
