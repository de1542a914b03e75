#include "tickwise/kernel/event.hpp"

namespace tickwise {

void Waitable::notify_watchers(bool happened) {
  while (watchers_.is_linked()) {
    auto& watcher = static_cast<detail::Watcher&>(watchers_.next());
    watcher.unlink();
    watcher.notify(watcher, *this, happened);
  }
}

Timeout::Timeout(Delay delay)
    : Waitable(*delay.scheduler),
      timer_(scheduler().context_.start_timer(Scheduler::Expire{this}, delay.length)) {}

Timeout::~Timeout() { scheduler().context_.cancel(timer_); }

}  // namespace tickwise
