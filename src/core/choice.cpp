#include "tickwise/core/choice.hpp"

#include <algorithm>
#include <utility>

namespace tickwise {

Choice::Choice(std::vector<Outcome> outcomes) : outcomes_(std::move(outcomes)) {
  std::erase_if(outcomes_, [](const Outcome& it) { return it.probability <= 0; });
  double total = 0;
  for (const Outcome& outcome : outcomes_) {
    total += outcome.probability;
  }
  std::vector<double> mass;  // in slots
  std::vector<std::size_t> light;
  std::vector<std::size_t> heavy;
  for (Outcome& outcome : outcomes_) {
    outcome.probability /= total;
    mass.push_back(outcome.probability * static_cast<double>(outcomes_.size()));
    (mass.back() < 1 ? light : heavy).push_back(slots_.size());
    slots_.push_back({0, outcome.value, outcome.value});
  }
  while (!light.empty() && !heavy.empty()) {
    const std::size_t taker = light.back();
    const std::size_t giver = heavy.back();
    light.pop_back();
    slots_[taker].threshold = static_cast<std::uint64_t>(std::max(mass[taker], 0.0) * 0x1p64);
    slots_[taker].alias = slots_[giver].own;
    mass[giver] -= 1 - mass[taker];
    if (mass[giver] < 1) {
      heavy.pop_back();
      light.push_back(giver);
    }
  }
}

}  // namespace tickwise
