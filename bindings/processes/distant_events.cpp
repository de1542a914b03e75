#include "processes/distant_events.hpp"

#include <utility>

#include "processes/event.hpp"

namespace tickwise::bindings {

void DistantEvents::add(py::object event, Duration time) {
  if (entries_.size() > size_at_next_sweep_) {
    forget_abandoned();
    size_at_next_sweep_ = 2 * entries_.size();
  }
  entries_.push_back({std::move(event), time});
}

void DistantEvents::require_none(const Timebase& timebase) {
  forget_abandoned();
  if (!entries_.empty()) {
    timebase.overflow(entries_.front().time);
  }
}

void DistantEvents::forget_abandoned() {
  for (Entry& entry : std::exchange(entries_, {})) {
    if (entry.event && !is_abandoned(as<PyEvent>(entry.event))) {
      entries_.push_back(std::move(entry));
    }
  }
}

}  // namespace tickwise::bindings
