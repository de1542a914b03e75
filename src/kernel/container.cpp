#include "tickwise/kernel/container.hpp"

#include <utility>

#include "core/require.hpp"

namespace tickwise {

Container::Transfer::Transfer(Container& container, Side its_side, double amount)
    : Claim(container, its_side), amount_(amount) {
  if (!std::isfinite(amount) || amount <= 0) {
    refuse(R"("{}": an amount must be positive and finite, got {})", container.name(), amount);
  }
  if (container.queue_length(side) == 0 && container.offer(*this).served) {
    container.serve_at_once(*this, side);
  } else {
    container.enqueue(*this);
  }
}

Container::Container(Scheduler& scheduler, ContainerOptions options)
    : BasicResource(scheduler, std::move(options.name), options.capacity), level_(options.level) {
  if (!std::isfinite(level_) || level_ < 0 || level_ > capacity()) {
    refuse(R"("{}": level must be finite and from 0 to the capacity of {}, got {})", name(),
           capacity(), level_);
  }
  monitor().set_level(now(), level_);
}

detail::Verdict Container::offer(Claim& claim) {
  const bool served =
      detail::transfer(claim.side, level_, capacity(), static_cast<Transfer&>(claim).amount_);
  monitor().set_level(now(), level_);
  return {served, served};
}

}  // namespace tickwise
