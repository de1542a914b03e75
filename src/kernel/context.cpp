#include "tickwise/kernel/context.hpp"

#include "core/require.hpp"

namespace tickwise {

RandomStream EntityContext::stream(std::string_view purpose) const {
  return {partition_->layout().seed, group_->name + '\0' + std::string(purpose), index()};
}

bool EntityContext::cancel(const Timer& timer) {
  if (timer.serial == 0) {
    return false;
  }
  if (timer.owner != id_) {
    refuse("only the entity that started a timer can cancel it");
  }
  return partition_->cancel(timer);
}

void EntityContext::require_calls_host() const {
  if (!group_->calls_host) {
    refuse(R"(group "{}" must declare calls_host to call the host, pause or peek)", group_->name);
  }
}

void EntityContext::call_host(std::function<void()> callback) {
  require_calls_host();
  partition_->call_host(std::move(callback));
}

void EntityContext::pause_run() {
  require_calls_host();
  partition_->pause();
}

Ticks EntityContext::peek() {
  require_calls_host();
  return partition_->next_time();
}

Ticks EntityContext::endless_delay(const Timebase& timebase, Ticks link_delay, Ticks wait) {
  if (wait.count < 0) {
    refuse("a wait must not be negative, got {}", to_string(timebase.duration(wait)));
  }
  if (wait != Ticks::never() && link_delay != Ticks::never()) {
    timebase.overflow(timebase.duration(link_delay) + timebase.duration(wait));
  }
  return Ticks::never();
}

void EntityContext::throw_too_soon(const Timebase& timebase, const detail::GroupLayout& group,
                                   Ticks delay) {
  if (group.minimum_delay == Ticks::never()) {
    refuse(R"(group "{}" must declare a minimum_delay to send without a link)", group.name);
  }
  refuse(R"(a delay of {} is below the minimum_delay of group "{}", which is {})",
         to_string(timebase.duration(delay)), group.name, to_string(group.declared_delay));
}

void EntityContext::throw_not_one_link(std::size_t count) {
  refuse("link() needs exactly one link for that type of message, but {} start here", count);
}

}  // namespace tickwise
