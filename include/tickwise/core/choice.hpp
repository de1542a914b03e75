#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "tickwise/core/random.hpp"

namespace tickwise {

/// A random pick among numbered outcomes, in constant time (Walker's alias method).
class Choice {
 public:
  struct Outcome {
    std::uint32_t value = 0;
    double probability = 0;
  };

  Choice() = default;
  /// Outcomes of probability zero are dropped, and the others are scaled to sum to 1.
  explicit Choice(std::vector<Outcome> outcomes);

  [[nodiscard]] std::span<const Outcome> outcomes() const { return outcomes_; }

  /// It uses no random number if there is only one outcome. There must be at least one.
  std::uint32_t draw(RandomStream& stream) const {
    if (slots_.size() == 1) {
      return slots_.front().own;
    }
    const detail::Uint128 point = detail::Uint128{stream()} * slots_.size();
    const Slot& slot = slots_[static_cast<std::size_t>(point >> 64U)];
    return static_cast<std::uint64_t>(point) < slot.threshold ? slot.own : slot.alias;
  }

 private:
  struct Slot {
    std::uint64_t threshold;
    std::uint32_t own;
    std::uint32_t alias;
  };

  std::vector<Slot> slots_;
  std::vector<Outcome> outcomes_;
};

}  // namespace tickwise
