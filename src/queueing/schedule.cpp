#include "tickwise/queueing/schedule.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/require.hpp"

namespace tickwise::queueing {
namespace {

constexpr double kNever = Duration::infinite().seconds;

/// The last of `points` that is not above `value`, or else the first.
std::size_t last_up_to(const std::vector<double>& points, double value) {
  return static_cast<std::size_t>(std::upper_bound(points.begin() + 1, points.end(), value) -
                                  points.begin() - 1);
}

}  // namespace

Schedule::Schedule(std::vector<double> starts, std::vector<double> values,
                   std::optional<Duration> period)
    : starts_(std::move(starts)), values_(std::move(values)), period_(period) {
  require_samples(values_, "Schedule");
  if (starts_.size() != values_.size() || starts_.front() != 0) {
    refuse("Schedule: each value needs a time, and the first time must be 0");
  }
  areas_.push_back(0);
  for (std::size_t step = 1; step < starts_.size(); ++step) {
    if (!std::isfinite(starts_[step]) || starts_[step] <= starts_[step - 1]) {
      refuse("Schedule: times must rise and be finite, got {} after {}", starts_[step],
             starts_[step - 1]);
    }
    areas_.push_back(areas_.back() + (values_[step - 1] * (starts_[step] - starts_[step - 1])));
  }
  if (std::ranges::max(values_) == 0) {
    refuse("Schedule: it must not be 0 at all times");
  }
  if (period) {
    if (!std::isfinite(period->seconds) || period->seconds <= starts_.back()) {
      refuse("Schedule: period must be finite and beyond the last time, {}, got {}", starts_.back(),
             period->seconds);
    }
    cycle_area_ = areas_.back() + (values_.back() * (period->seconds - starts_.back()));
  }
}

Schedule::Position Schedule::locate(double time) const {
  const double cycles = period_ ? std::floor(time / period_->seconds) : 0;
  const double cycle_start = period_ ? cycles * period_->seconds : 0;
  return {cycles, cycle_start, last_up_to(starts_, time - cycle_start)};
}

double Schedule::next_change(double time) const {
  const auto [cycles, cycle_start, step] = locate(time);
  return cycle_start + (step + 1 < starts_.size() ? starts_[step + 1]
                                                  : period_.value_or(Duration::infinite()).seconds);
}

double Schedule::area(double time) const {
  const auto [cycles, cycle_start, step] = locate(time);
  return (cycles * cycle_area_) + areas_[step] +
         (values_[step] * (time - cycle_start - starts_[step]));
}

double Schedule::time_of(double area) const {
  if (area == kNever) {
    return kNever;
  }
  const double rest = period_ ? std::fmod(area, cycle_area_) : area;
  const double cycle_start =
      period_ ? std::round((area - rest) / cycle_area_) * period_->seconds : 0;
  const std::size_t step = last_up_to(areas_, rest);
  return values_[step] == 0 ? kNever
                            : cycle_start + starts_[step] + ((rest - areas_[step]) / values_[step]);
}

}  // namespace tickwise::queueing
