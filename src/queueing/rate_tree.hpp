#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "queueing/plan.hpp"

namespace tickwise::queueing {

/// A rate in fixed point. Each step of a chain waits for the sums of the step before, and whole
/// numbers get through those sums and comparisons in a third of the time. Nor do they drift.
using Weight = std::int64_t;

/// A point from 0 to below `total`, from 64 random bits.
inline Weight point_below(Weight total, std::uint64_t bits) {
  return static_cast<Weight>((detail::Uint128{bits} * static_cast<std::uint64_t>(total)) >> 64U);
}

/// Four weights, and a pick in proportion to them with no branch.
struct FourWeights {
  static constexpr Index kWays = 4;

  [[nodiscard, gnu::always_inline]] Weight total() const {
    return (weights[0] + weights[1]) + (weights[2] + weights[3]);
  }

  /// The one that `point`, from 0 to below the total, falls in. It leaves how far into it that is.
  [[nodiscard, gnu::always_inline]] Index find(Weight& point) const {
    // As an unsigned number, what is left after too many weights is huge.
    const auto first = static_cast<std::uint64_t>(point);
    const std::uint64_t second = first - static_cast<std::uint64_t>(weights[0]);
    const std::uint64_t third = second - static_cast<std::uint64_t>(weights[1]);
    const std::uint64_t fourth = third - static_cast<std::uint64_t>(weights[2]);
    point = static_cast<Weight>(std::min({first, second, third, fourth}));
    return static_cast<Index>(3 - (second >> 63U) - (third >> 63U) - (fourth >> 63U));
  }

  std::array<Weight, kWays> weights{};
};

/// Any number of weights, likewise, in logarithmic time.
class RateTree {
 public:
  explicit RateTree(Index leaves) {
    for (Index width = leaves; width > kWays;) {
      width = (width + kWays - 1) / kWays;
      levels_.emplace_back(width);
    }
  }

  [[nodiscard]] Weight total() const { return total_; }

  [[gnu::always_inline]] void add(Index leaf, Weight change) {
    for (std::vector<FourWeights>& level : levels_) {
      level[leaf / kWays].weights[leaf % kWays] += change;
      leaf /= kWays;
    }
    root_.weights[leaf] += change;
    total_ += change;
  }

  /// The total must not be zero.
  [[nodiscard, gnu::always_inline]] Index pick(std::uint64_t bits) const {
    Weight point = point_below(total_, bits);
    Index leaf = root_.find(point);
    for (auto level = levels_.end(); level != levels_.begin();) {
      leaf = (leaf * kWays) + (*--level)[leaf].find(point);
    }
    return leaf;
  }

 private:
  static constexpr Index kWays = FourWeights::kWays;

  FourWeights root_;
  Weight total_ = 0;
  std::vector<std::vector<FourWeights>> levels_;  ///< from the leaves up
};

}  // namespace tickwise::queueing
