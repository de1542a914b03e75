#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "tickwise/kernel/detail/envelopes.hpp"
#include "tickwise/kernel/detail/event.hpp"
#include "tickwise/lockfree/spsc_ring.hpp"

namespace tickwise {

/// What one partition sent to another during a window. It holds values only, never addresses.
struct alignas(lockfree::kCacheSeparation) Batch {
  std::vector<detail::Event> events;
  std::vector<detail::Envelope> envelopes;  ///< one for each event that has one, in order
};

/// What a partition knows at the end of a window. All votes combined decide the next window.
struct Vote {
  Ticks next = Ticks::never();   ///< its earliest event, pending or just sent
  Ticks limit = Ticks::never();  ///< nothing at or after this time may run
  std::uint64_t events = 0;      ///< how many it has run so far
  bool pause = false;

  void combine(const Vote& other) {
    next = std::min(next, other.next);
    limit = std::min(limit, other.limit);
    events += other.events;
    pause = pause || other.pause;
  }
};

/// Carries windows between partitions.
class Transport {
 public:
  Transport() = default;
  Transport(const Transport&) = delete;
  Transport& operator=(const Transport&) = delete;
  virtual ~Transport() = default;

  /// Every partition calls this once a window. It sends `outgoing[p]` to each other partition p,
  /// waits for theirs, points `incoming[p]` at each that is not empty, and returns all the votes
  /// combined. The batches sent are empty again by the time the next exchange returns.
  virtual Vote exchange(std::uint32_t partition, Vote vote, std::span<Batch> outgoing,
                        std::span<Batch*> incoming) = 0;
};

}  // namespace tickwise
