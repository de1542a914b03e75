#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "net/indexed_heap.hpp"
#include "tickwise/core/time.hpp"

namespace tickwise::net {

/// The progress of flows, in cohorts that move at one rate. A cohort counts the bytes that each of
/// its members has been served, and a flow finishes when that count reaches its mark. So a change
/// of rate costs the same for any number of flows.
class Cohorts {
 public:
  using Members = IndexedHeap<double>;

  void make_room(std::size_t cohorts, std::size_t flows) {
    if (cohorts > cohorts_.size()) {
      cohorts_.resize(cohorts);
      cohort_positions_.resize(cohorts, Members::kAbsent);
    }
    if (flows > flow_positions_.size()) {
      flow_positions_.resize(flows, Members::kAbsent);
    }
  }

  // After these three, call `set_rate` before asking for the next finish.

  void join(std::uint32_t flow, std::uint32_t number, double bytes, Ticks now) {
    Cohort& cohort = cohorts_[number];
    if (cohort.members.empty()) {
      cohort.served = 0;
      cohort.since = now;
    }
    cohort.members.set(flow, cohort.served_by(now) + bytes, flow_positions_);
  }
  void leave(std::uint32_t flow, std::uint32_t number) {
    cohorts_[number].members.erase(flow, flow_positions_);
  }
  void extend(std::uint32_t flow, std::uint32_t number, double bytes) {
    cohorts_[number].members.set(flow, mark(flow, number) + bytes, flow_positions_);
  }

  /// In bytes a tick.
  void set_rate(std::uint32_t number, double rate, Ticks now) {
    Cohort& cohort = cohorts_[number];
    if (cohort.members.empty()) {
      by_finish_.erase(number, cohort_positions_);
      return;
    }
    cohort.served = cohort.served_by(now);
    cohort.since = now;
    cohort.rate = rate;
    const double left = cohort.members.top().key - cohort.served;
    const double ticks = left > 0 ? (left / rate) + 0.5 : 0;
    const Ticks wait{static_cast<std::int64_t>(std::min(ticks, 0x1.fffffffffffffp62))};
    by_finish_.set(number, std::min(saturating_add(now, wait), kLastTick), cohort_positions_);
  }

  [[nodiscard]] double rate(std::uint32_t number) const { return cohorts_[number].rate; }
  [[nodiscard]] double remaining(std::uint32_t flow, std::uint32_t number, Ticks now) const {
    return std::max(mark(flow, number) - cohorts_[number].served_by(now), 0.0);
  }
  [[nodiscard]] std::span<const Members::Entry> members(std::uint32_t number) const {
    return cohorts_[number].members.entries();
  }

  /// What would finish later than the clock can count has this time.
  static constexpr Ticks kLastTick{Ticks::never().count - 1024};

  [[nodiscard]] Ticks next_finish() const {
    return by_finish_.empty() ? Ticks::never() : by_finish_.top().key;
  }
  [[nodiscard]] std::uint32_t next_to_finish() const {
    return cohorts_[by_finish_.top().number].members.top().number;
  }

 private:
  struct Cohort {
    double served = 0;
    Ticks since;
    double rate = 0;
    Members members;

    [[nodiscard]] double served_by(Ticks now) const {
      return served + (rate * static_cast<double>((now - since).count));
    }
  };

  [[nodiscard]] double mark(std::uint32_t flow, std::uint32_t number) const {
    return members(number)[flow_positions_[flow]].key;
  }

  std::vector<Cohort> cohorts_;
  Members::Positions flow_positions_;
  IndexedHeap<Ticks> by_finish_;
  Members::Positions cohort_positions_;
};

}  // namespace tickwise::net
