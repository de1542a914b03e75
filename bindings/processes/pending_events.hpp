#pragma once

#include <algorithm>
#include <cstdint>
#include <tuple>
#include <utility>
#include <vector>

#include "processes/c_api.hpp"
#include "tickwise/core/time.hpp"

namespace tickwise::bindings {

struct PendingEvent {
  py::object event;
  Ticks time;
  std::int64_t priority = 0;
  std::uint64_t serial = 0;

  [[nodiscard]] bool is_after(const PendingEvent& other) const {
    return std::tie(time, priority, serial) > std::tie(other.time, other.priority, other.serial);
  }
};

/// The Python events that the kernel's messages stand for. Each message names a slot, until the
/// events are ranked. From then on they are in a heap, and a message stands for whichever is first.
class PendingEvents {
 public:
  [[nodiscard]] std::size_t size() const { return entries_.size() - free_.size(); }

  /// The slot that `add` will use.
  [[nodiscard]] std::uint32_t next_slot() const {
    return free_.empty() ? static_cast<std::uint32_t>(entries_.size()) : free_.back();
  }

  void add(PendingEvent&& entry) {
    if (!free_.empty()) [[likely]] {
      entries_[free_.back()] = std::move(entry);
      free_.pop_back();
      return;
    }
    entries_.push_back(std::move(entry));
    if (is_ranked_) {
      std::ranges::push_heap(entries_, &PendingEvent::is_after);
    }
  }

  py::object take(std::uint32_t slot) {
    if (!is_ranked_) [[likely]] {
      free_.push_back(slot);
      return std::move(entries_[slot].event);
    }
    std::ranges::pop_heap(entries_, &PendingEvent::is_after);
    py::object first = std::move(entries_.back().event);
    entries_.pop_back();
    return first;
  }

  /// Null if the events are ranked.
  [[nodiscard]] const PendingEvent* in_slot(std::uint32_t slot) const {
    return is_ranked_ ? nullptr : &entries_[slot];
  }

  /// For priorities that the kernel's lanes do not express, and for those who read the heap.
  void rank() {
    if (!std::exchange(is_ranked_, true)) {
      std::erase_if(entries_, [](const PendingEvent& entry) { return !entry.event; });
      std::ranges::make_heap(entries_, &PendingEvent::is_after);
      free_.clear();
    }
  }

  /// Null unless the events are ranked, and there are that many.
  [[nodiscard]] const PendingEvent* in_heap(std::size_t position) const {
    return is_ranked_ && position < entries_.size() ? &entries_[position] : nullptr;
  }

  template <class Visitor>
  void for_each_reference(Visitor visit) {
    visit_each(entries_, &PendingEvent::event, visit);
  }

 private:
  std::vector<PendingEvent> entries_;
  std::vector<std::uint32_t> free_;
  bool is_ranked_ = false;
};

}  // namespace tickwise::bindings
