#include "tickwise/kernel/condition.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/formatted.hpp"
#include "core/require.hpp"

namespace tickwise {

Condition::Condition(Scheduler& scheduler, std::span<const Operand> operands, std::size_t needed)
    : Waitable(scheduler), parts_(operands.size()), missing_(std::min(needed, operands.size())) {
  if (missing_ == 0) {
    trigger();
  }
  for (std::size_t i = 0; i < operands.size() && !triggered(); ++i) {
    Part& part = parts_[i];
    const Operand& operand = operands[i];
    Waitable* const source =
        operand.delay ? &part.timeout.emplace(*operand.delay) : operand.waitable;
    if (source != nullptr && &source->scheduler() != &scheduler) {
      refuse("operand {} of a condition belongs to another entity", i);
    }
    if (source == nullptr || source->triggered()) {
      count(part);
    } else {
      part.is_process = false;
      part.whole = this;
      part.source = source;
      part.link_before(source->watchers_);
    }
  }
}

void Condition::count(const Part& part) {
  if (!triggered() && --missing_ == 0) {
    decider_ = static_cast<std::size_t>(&part - parts_.data());
    trigger();
  }
}

std::string Condition::describe() const {
  constexpr std::size_t kMaxListed = 4;
  std::vector<std::string> open;
  for (const Part& part : parts_) {
    if (part.is_linked() && open.size() <= kMaxListed) {
      open.push_back(open.size() < kMaxListed ? part.source->describe() : "more");
    }
  }
  return open.empty() ? "a condition whose operands were destroyed"
                      : formatted("{}", fmt::join(open, missing_ == 1 ? " or " : " and "));
}

}  // namespace tickwise
