#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <functional>

#include "tickwise/kernel/detail/partition.hpp"

namespace tickwise::detail {

/// Runs a partition in slices of wall time, so that even an endless tick can be paused. It reads
/// the clock once in a stride of events, and shortens the stride when events are slow.
class Pacer {
 public:
  /// Runs the events before `end`. Returns false if the slice ran out first.
  bool run(Partition& partition, Ticks end) {
    for (;;) {
      const std::size_t failures = partition.failure_count();
      left_ -= partition.run(end, left_);
      if (left_ > 0 && partition.failure_count() == failures) {
        return true;
      }
      const auto now = Clock::now();
      stride_ = now - last_reading_ > kSlowStride ? 1 : std::min(2 * stride_, kLongestStride);
      left_ = stride_;
      last_reading_ = now;
      if (now >= slice_end_) {
        return false;
      }
    }
  }

  void start_slice() {
    last_reading_ = Clock::now();
    slice_end_ = last_reading_ + kSlice;
  }

  /// Asks `keep_going` about `reached()` once in each slice's worth of time, however often slices
  /// were restarted.
  template <class Reached>
  bool is_told_to_pause(const std::function<bool(Ticks)>& keep_going, Reached reached) {
    if (!keep_going || last_reading_ < next_report_) {
      return false;
    }
    next_report_ = last_reading_ + kSlice;
    return !keep_going(reached());
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::milliseconds kSlice{20};
  static constexpr std::chrono::milliseconds kSlowStride{1};
  static constexpr std::uint64_t kLongestStride = 256;

  std::uint64_t stride_ = 1;
  std::uint64_t left_ = 1;
  Clock::time_point last_reading_ = Clock::now();
  Clock::time_point slice_end_ = last_reading_ + kSlice;
  Clock::time_point next_report_ = slice_end_;
};

}  // namespace tickwise::detail
