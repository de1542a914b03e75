#pragma once

#include <cstddef>
#include <cstdint>

namespace tickwise::detail {

/// Up to this many events, inserting into a sorted array without branches is fastest.
inline constexpr std::ptrdiff_t kShortRun = 12;

/// The geometry of the event queue's ring. It affects speed, and never order.
struct RingShape {
  static constexpr std::size_t kMinBuckets = 256;

  unsigned width_bits = 0;  ///< a bucket spans 2 to this power of ticks
  std::size_t buckets = kMinBuckets;

  friend bool operator==(RingShape, RingShape) = default;
};

/// What the event queue has done since its shape was last reviewed.
struct QueueActivity {
  std::uint64_t start = 0;  ///< simulated time
  std::uint64_t buckets = 0;
  std::uint64_t loaded = 0;  ///< events that those buckets held
  std::uint64_t late = 0;
  std::uint64_t far = 0;
};

struct Tuning {
  RingShape shape;  ///< the current one, unless that is well off
  std::uint64_t events_until_review = 0;
};

/// `activity` covers at least one event, up to `now`. `pending` events are in the queue.
Tuning tune(RingShape current, const QueueActivity& activity, std::uint64_t now,
            std::size_t pending, unsigned max_width_bits);

}  // namespace tickwise::detail
