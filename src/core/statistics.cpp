#include "tickwise/core/statistics.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <functional>

#include "core/require.hpp"

namespace tickwise {
namespace {

/// A bin keeps a double's exponent and the first 7 of its 52 fraction bits, rounded to nearest.
constexpr unsigned kDroppedBits = 52 - 7;

constexpr std::size_t kLargestCount = 256;

std::uint32_t bin_of(double magnitude) {
  constexpr std::uint64_t kHalf = std::uint64_t{1} << (kDroppedBits - 1);
  return static_cast<std::uint32_t>((std::bit_cast<std::uint64_t>(magnitude) + kHalf) >>
                                    kDroppedBits);
}

double centre_of(std::size_t bin) {
  return std::bit_cast<double>(std::uint64_t{bin} << kDroppedBits);
}

}  // namespace

void Tally::Bins::add(std::uint32_t bin, double weight) {
  if (weights.empty()) {
    first = bin;
  }
  if (bin < first) {
    // Growing by at least the present size keeps a falling sequence linear.
    const auto extra = std::min<std::size_t>(first, first - bin + weights.size());
    weights.insert(weights.begin(), extra, 0);
    first -= static_cast<std::uint32_t>(extra);
  } else if (bin - first >= weights.size()) {
    weights.resize(bin - first + 1);
  }
  weights[bin - first] += weight;
}

void Tally::Bins::merge(const Bins& other) {
  for (std::uint32_t i = 0; i < other.weights.size(); ++i) {
    if (other.weights[i] > 0) {
      add(other.first + i, other.weights[i]);
    }
  }
}

void Tally::add_moments(double weight, double mean, double squared_deviations) {
  // The pairwise update of Chan, Golub and LeVeque, which does not cancel.
  const double shift = mean - mean_;
  const double share = weight / (weight_ + weight);
  squared_deviations_ += squared_deviations + (shift * shift * weight_ * share);
  mean_ += shift * share;
  weight_ += weight;
}

void Tally::add(double value, double weight) {
  if (!std::isfinite(value)) {
    refuse("an observation must be finite, got {}", value);
  }
  require_at_least(weight, 0, "the weight of an observation");
  if (weight == 0) {
    return;
  }
  add_moments(weight, value, 0);
  min_ = std::min(min_, value);
  max_ = std::max(max_, value);
  if (value == 0) {
    zero_weight_ += weight;
  } else {
    (value < 0 ? negative_ : positive_).add(bin_of(std::abs(value)), weight);
  }
}

void Tally::add(std::span<const double> values) {
  // Several running figures at once, so that no step waits for the one before.
  constexpr std::size_t kLanes = 4;
  const std::size_t whole = values.size() - (values.size() % kLanes);
  const double origin = whole > 0 ? values[0] : 0;
  std::array<double, kLanes> sums{};
  std::array<double, kLanes> squares{};
  std::array lows{origin, origin, origin, origin};
  std::array highs = lows;
  for (std::size_t i = 0; i < whole; i += kLanes) {
    for (std::size_t lane = 0; lane < kLanes; ++lane) {
      const double value = values[i + lane];
      sums[lane] += value - origin;
      squares[lane] += (value - origin) * (value - origin);
      lows[lane] = lows[lane] < value ? lows[lane] : value;
      highs[lane] = highs[lane] > value ? highs[lane] : value;
    }
  }
  const double sum = std::ranges::fold_left(sums, 0.0, std::plus());
  const double low = std::ranges::min(lows);
  const double high = std::ranges::max(highs);
  if (low > 0 && std::isfinite(sum)) {
    const auto count = static_cast<double>(whole);
    const double square = std::ranges::fold_left(squares, 0.0, std::plus());
    add_moments(count, origin + (sum / count), std::max(0.0, square - (sum * sum / count)));
    min_ = std::min(min_, low);
    max_ = std::max(max_, high);
    positive_.add(bin_of(high), 0);
    positive_.add(bin_of(low), 0);
    const std::uint32_t first = positive_.first;
    for (const double value : values.first(whole)) {
      positive_.weights[bin_of(value) - first] += 1;
    }
    values = values.subspan(whole);
  }
  for (const double value : values) {
    add(value);
  }
}

void Tally::merge(const Tally& other) {
  if (other.weight_ == 0) {
    return;
  }
  add_moments(other.weight_, other.mean_, other.squared_deviations_);
  min_ = std::min(min_, other.min_);
  max_ = std::max(max_, other.max_);
  negative_.merge(other.negative_);
  zero_weight_ += other.zero_weight_;
  positive_.merge(other.positive_);
}

double Tally::quantile(double q) const {
  if (std::isnan(q) || q < 0 || q > 1) {
    refuse("a quantile must be from 0 to 1, got {}", q);
  }
  if (weight_ == 0 || q == 0 || q == 1) {
    return q == 0 ? min() : max();
  }
  double missing = q * weight_;
  const auto reaches = [&missing](double weight) {
    missing -= weight;
    return missing <= 0;
  };
  for (std::size_t i = negative_.weights.size(); i-- > 0;) {
    if (reaches(negative_.weights[i])) {
      return std::clamp(-centre_of(negative_.first + i), min_, max_);
    }
  }
  if (reaches(zero_weight_)) {
    return 0;
  }
  for (std::size_t i = 0; i < positive_.weights.size(); ++i) {
    if (reaches(positive_.weights[i])) {
      return std::clamp(centre_of(positive_.first + i), min_, max_);
    }
  }
  return max_;
}

double Tally::weight_up_to(double value) const {
  const std::uint32_t bin = bin_of(std::abs(value));
  double weight = value >= 0 ? zero_weight_ : 0;
  for (std::size_t i = 0; i < negative_.weights.size(); ++i) {
    weight += value >= 0 || negative_.first + i >= bin ? negative_.weights[i] : 0;
  }
  for (std::size_t i = 0; value > 0 && i < positive_.weights.size() && positive_.first + i <= bin;
       ++i) {
    weight += positive_.weights[i];
  }
  return weight;
}

void Level::set(Ticks now, double value) {
  const bool is_count = value >= 0 && value <= kLargestCount && value == std::floor(value);
  set_count(now, is_count ? static_cast<std::size_t>(value) : kLargestCount + 1);
  value_ = value;
}

void Level::hold_slowly(Ticks time) {
  if (time.count == 0) {
    return;
  }
  if (count_ <= kLargestCount) {
    time_at_count_.resize(count_ + 1);
    time_at_count_.back() = time.count;
  } else {
    other_values_.add(value_, static_cast<double>(time.count));
  }
}

void Level::restart(Ticks measure_from) {
  since_ = measure_from;
  time_at_count_.clear();
  other_values_ = {};
}

Tally Level::until(Ticks now) const {
  Level closed = *this;
  closed.hold_until(now);
  for (std::uint32_t count = 0; count < closed.time_at_count_.size(); ++count) {
    closed.other_values_.add(count, static_cast<double>(closed.time_at_count_[count]));
  }
  return closed.other_values_;
}

double utilization(const Level& busy, const Level& capacity, Ticks now) {
  const double available = capacity.until(now).mean();
  return available > 0 ? busy.until(now).mean() / available : 0;
}

}  // namespace tickwise
