#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "tickwise/core/statistics.hpp"
#include "tickwise/kernel/timeline.hpp"

namespace tickwise {

/// A resource has a queue of those who want to get something, and one of those who want to put.
enum class Side : std::uint8_t { get, put };

struct QueueStatistics {
  Tally queue_length;  ///< weighted by time
  Tally waits;         ///< in seconds, of those served
  std::uint64_t abandoned = 0;
  std::uint64_t waiting = 0;  ///< at the end
};

/// What happened after the warm-up. The inherited figures are those of the requests or the gets.
struct ResourceStatistics : QueueStatistics {
  Duration duration;
  /// The mean level over the mean capacity; zero if the capacity is unlimited, NaN after no time.
  double utilization = 0;
  /// The servers in use, the items in a store, or the amount in a container, weighted by time.
  Tally level;
  std::uint64_t preemptions = 0;
  QueueStatistics puts;
};

/// Keeps the statistics of one resource, and its graphs in a timeline.
class ResourceMonitor {
 public:
  /// The graph of the `main` side is called just "queue".
  void record_in(Timeline& timeline, const std::string& name, Side main = Side::get);
  /// Forgets the past, and counts nothing before `measure_from`.
  void restart(Ticks measure_from);

  void set_capacity(Ticks now, double capacity);

  /// An infinite level, as of a source that never runs dry, has no statistics.
  void set_level(Ticks now, double level);

  /// `set_level` for servers or items.
  [[gnu::always_inline]] void set_count(Ticks now, std::size_t count) {
    level_.set_count(now, count);
    if (level_.value() > capacity_ || needs_more_) [[unlikely]] {
      follow_level(now);
    }
  }

  void set_queue_length(Side side, Ticks now, std::size_t length);

  void count_served(Side side, Ticks now, Ticks since) {
    if (now == since) {
      queue(side).served_at_once += now >= start_ ? 1U : 0U;
    } else {
      count_wait(side, now, since);
    }
  }

  void count_abandoned(Side side, Ticks now) { queue(side).abandoned += now >= start_ ? 1U : 0U; }
  void count_preemption(Ticks now) { preemptions_ += now >= start_ ? 1U : 0U; }

  /// Waits are measured in this timebase. Call it before the clock moves.
  void use(const Timebase& timebase) { timebase_ = timebase; }
  [[nodiscard]] ResourceStatistics until(Ticks now) const;

 private:
  struct Queue {
    std::uint64_t served_at_once = 0;
    std::uint64_t abandoned = 0;
    Timeline::Name graph{};
    Level length;
    Tally waits;  ///< those above zero
  };

  Queue& queue(Side side) { return queues_[static_cast<std::size_t>(side)]; }
  void follow_level(Ticks now);
  void count_wait(Side side, Ticks now, Ticks since);

  Ticks start_;
  double capacity_ = 0;
  bool needs_more_ = false;  ///< whether every change of level must go through `follow_level`
  bool was_unlimited_ = false;
  bool was_bottomless_ = false;
  Timeline::Name level_graph_{};
  Level level_;
  std::array<Queue, 2> queues_;
  /// The capacity, or the level while that is higher, as when a shift ends in mid-service.
  Level available_;
  std::uint64_t preemptions_ = 0;
  Timebase timebase_;
  Timeline* timeline_ = nullptr;
  double graphed_level_ = 0;
};

}  // namespace tickwise
