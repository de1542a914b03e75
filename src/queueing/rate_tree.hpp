#pragma once

#include <array>
#include <utility>
#include <vector>

#include "queueing/plan.hpp"

namespace tickwise::queueing {

/// Rates, their sum, and a pick in proportion to them, in logarithmic time and with no branch that
/// depends on the data. Sums are recomputed rather than adjusted, so rounding never builds up.
class RateTree {
 public:
  explicit RateTree(Index leaves) {
    Index width = leaves;
    do {
      width = (width + kWays - 1) / kWays;
      level_starts_[depth_++] = count_of(branches_);
      // A pick that rounding takes past the last rate must still land on a branch.
      branches_.resize(branches_.size() + width + kWays);
    } while (width > 1);
  }

  [[nodiscard]] double total() const { return total_; }

  [[gnu::always_inline]] void set(Index leaf, double rate) {
    for (Index level = 0; level < depth_; ++level, leaf /= kWays) {
      auto& [rates, before] = branches_[level_starts_[level] + (leaf / kWays)];
      rates[leaf % kWays] = rate;
      before[1] = rates[0];
      before[2] = rates[0] + rates[1];
      before[3] = before[2] + rates[2];
      rate = before[2] + (rates[2] + rates[3]);
    }
    total_ = rate;
  }

  /// The leaf that `point`, from 0 to below the total, falls in, and how far into it. By rounding,
  /// that can be a leaf of rate zero, or one beyond the last.
  [[nodiscard, gnu::always_inline]] std::pair<Index, double> find(double point) const {
    Index leaf = 0;
    for (Index level = depth_; level-- > 0;) {
      const Index branch = std::min(level_starts_[level] + leaf, count_of(branches_) - 1);
      const auto& before = branches_[branch].before;
      const Index way =
          Index{point >= before[1]} + Index{point >= before[2]} + Index{point >= before[3]};
      point -= before[way];
      leaf = (leaf * kWays) + way;
    }
    return {leaf, point};
  }

 private:
  static constexpr Index kWays = 4;

  struct alignas(64) Branch {
    std::array<double, kWays> rates{};
    std::array<double, kWays> before{};
  };

  double total_ = 0;
  Index depth_ = 0;
  std::array<Index, 16> level_starts_{};
  std::vector<Branch> branches_;
};

}  // namespace tickwise::queueing
