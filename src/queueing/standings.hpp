#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "queueing/plan.hpp"

namespace tickwise::queueing {

/// The merit of a policy's targets as whole numbers, kept ready for ranking and weighted picks.
class Standings {
 public:
  explicit Standings(std::vector<std::int64_t> scores);

  [[nodiscard]] std::int64_t score(Index target) const { return scores_[target]; }
  [[nodiscard]] std::int64_t total() const { return total_; }
  /// The targets, best first. Among equals the order is arbitrary.
  [[nodiscard]] const std::vector<Index>& ranking() const { return ranking_; }

  void increment(Index target);

  /// The target that `point`, from 0 to below the total of those not set aside, falls on.
  [[nodiscard]] Index at(std::int64_t point) const;
  /// A target that is set aside is never picked. Each must be put back before an `increment`.
  void set_aside(Index target) { add(target, -scores_[target]); }
  void put_back(Index target) { add(target, scores_[target]); }

 private:
  void add(Index target, std::int64_t change);

  std::vector<std::int64_t> scores_;
  std::vector<std::int64_t> sums_;  ///< a Fenwick tree
  std::int64_t total_ = 0;
  std::vector<Index> ranking_;
  std::vector<Index> ranks_;
};

}  // namespace tickwise::queueing
