#include "tickwise/kernel/resource_monitor.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace tickwise {

void ResourceMonitor::record_in(Timeline& timeline, const std::string& name, Side main) {
  timeline_ = &timeline;
  level_graph_ = timeline.name(name + ": level");
  for (const Side side : {Side::get, Side::put}) {
    queue(side).graph = timeline.name(name + (side == main ? ": queue" : ": queue to put"));
  }
  needs_more_ = true;
}

void ResourceMonitor::restart(Ticks measure_from) {
  start_ = measure_from;
  level_.restart(start_);
  available_.restart(start_);
  was_unlimited_ = false;
  preemptions_ = 0;
  for (Queue& side : queues_) {
    side.served_at_once = side.abandoned = 0;
    side.length.restart(start_);
    side.waits = {};
  }
}

void ResourceMonitor::set_capacity(Ticks now, double capacity) {
  was_unlimited_ = was_unlimited_ || (std::isinf(capacity_) && now > start_);
  capacity_ = capacity;
  follow_level(now);
}

void ResourceMonitor::set_level(Ticks now, double level) {
  was_bottomless_ = was_bottomless_ || !std::isfinite(level);
  level_.set(now, was_bottomless_ ? 0 : level);
  follow_level(now);
}

void ResourceMonitor::follow_level(Ticks now) {
  const double level = level_.value();
  available_.set(now, std::isinf(capacity_) ? 0 : std::max(capacity_, level));
  needs_more_ = level > capacity_ || timeline_ != nullptr;
  if (timeline_ != nullptr && std::exchange(graphed_level_, level) != level) {
    timeline_->set_counter(level_graph_, now, level);
  }
}

void ResourceMonitor::set_queue_length(Side side, Ticks now, std::size_t length) {
  const auto value = static_cast<double>(length);
  if (value != queue(side).length.value()) {
    queue(side).length.set_count(now, length);
    if (timeline_ != nullptr) {
      timeline_->set_counter(queue(side).graph, now, value);
    }
  }
}

void ResourceMonitor::count_wait(Side side, Ticks now, Ticks since) {
  if (now >= start_) {
    queue(side).waits.add(timebase_.duration(now - since).seconds);
  }
}

ResourceStatistics ResourceMonitor::until(Ticks now) const {
  const auto of = [&](Side side) {
    const Queue& source = queues_[static_cast<std::size_t>(side)];
    QueueStatistics figures{source.length.until(now), source.waits, source.abandoned,
                            static_cast<std::uint64_t>(source.length.value())};
    figures.waits.add(0, static_cast<double>(source.served_at_once));
    return figures;
  };
  const double share =
      was_unlimited_ || std::isinf(capacity_) ? 0 : utilization(level_, available_, now);
  return {of(Side::get),
          timebase_.duration(std::max(now, start_) - start_),
          now > start_ ? share : std::numeric_limits<double>::quiet_NaN(),
          was_bottomless_ ? Tally() : level_.until(now),
          preemptions_,
          of(Side::put)};
}

}  // namespace tickwise
