#include "tickwise/kernel/event.hpp"

#include "tickwise/kernel/condition.hpp"

namespace tickwise {

// NOLINTNEXTLINE(misc-no-recursion): conditions nest
void Waitable::notify_watchers(bool happened) {
  while (watchers_.is_linked()) {
    auto& watcher = static_cast<detail::Watcher&>(watchers_.next());
    watcher.unlink();
    if (watcher.is_process) {
      scheduler_->wake(static_cast<detail::ProcessRecord&>(watcher), happened);
    } else if (happened) {
      const auto& part = static_cast<Condition::Part&>(watcher);
      part.whole->count(part);
    }
  }
}

Timeout::Timeout(Delay delay)
    : Waitable(*delay.scheduler),
      timer_(scheduler().context_.start_timer(Scheduler::Expire{this}, delay.length)) {}

Timeout::~Timeout() { scheduler().context_.cancel(timer_); }

}  // namespace tickwise
