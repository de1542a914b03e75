#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "tickwise/kernel/detail/bucket_sorter.hpp"
#include "tickwise/kernel/detail/event_list.hpp"
#include "tickwise/kernel/detail/queue_tuning.hpp"

namespace tickwise::detail {

/// A stable priority queue over (time, sender), with constant amortised cost an event.
///
///     the run | horizon_ ... the ring of buckets ... | limit_ ... the far lists
///
/// A push appends to a bucket of the ring. The bucket that falls due is sorted into the run, and
/// pops walk along it. A push below the horizon is *late*, and is inserted into the run. Times
/// beyond the ring wait in a radix heap. The queue picks the bucket width from what it observes,
/// which affects its speed and never its order.
class EventQueue {
 public:
  /// No event will have a sender above `last_sender`.
  explicit EventQueue(EntityId last_sender);
  EventQueue(const EventQueue&) = delete;
  EventQueue& operator=(const EventQueue&) = delete;
  ~EventQueue() = default;

  /// `fill` writes the event in its place, so that it is written once. `time` is the event's, from
  /// zero to below `never`.
  template <class Fill>
  [[gnu::always_inline]] void push(Ticks time, Fill fill) {
    const bool is_late = tick_of(time) < horizon_;
    Event& event = is_late ? due_.append(pool_) : *blank_++;
    fill(event);
    if (is_late) {
      insert_late(event);
    } else if (blank_ == staged_.end()) [[unlikely]] {
      flush();
    }
  }

  void push(const Event& event) {
    push(event.time, [&](Event& place) { place = event; });
  }

  /// Whether every event is after `time`. It may say no rather than look beyond the run.
  [[nodiscard]] bool starts_after(Ticks time) const {
    return next_ != fast_end_ ? next_->event->time > time
                              : tick_of(time) < horizon_ && overflow_.empty();
  }

  /// Removes the first event if it is before `end`. The pointer lasts until the queue is next used.
  const Event* pop_before(Ticks end) {
    if (next_ == fast_end_) [[unlikely]] {
      return pop_slowly(end);
    }
    const Event* const event = next_->event;
    if (event->time >= end) [[unlikely]] {
      return nullptr;
    }
    ++next_;
    return event;
  }

  /// The first event, or null if there is none.
  const Event* peek() { return first_before(Ticks::never()); }

  /// An event that is about `distance` pops away, or null. It is a hint for prefetching.
  [[nodiscard]] const Event* upcoming(std::ptrdiff_t distance) const {
    return run_end_ - next_ > distance ? next_[distance].event : nullptr;
  }

  [[nodiscard]] std::size_t size() const {
    return stored_ + staged_count() + static_cast<std::size_t>(run_end_ - next_) + overflow_.size();
  }

  void erase_if(const std::function<bool(const Event&)>& unwanted);

 private:
  using Entry = BucketSorter::Entry;

  [[nodiscard]] std::size_t staged_count() const {
    return static_cast<std::size_t>(blank_ - staged_.data());
  }
  void flush();
  void store(std::span<const Event> events);
  Event& append_slowly(std::uint64_t tick);
  void insert_late(const Event& event);
  void insert_late_slowly(const Event& event);
  const Event* first_before(Ticks end);
  const Event* pop_slowly(Ticks end);
  void load_next_bucket();
  [[nodiscard]] std::uint64_t next_occupied_bucket() const;
  [[nodiscard]] std::uint64_t earliest_far_tick() const;
  std::size_t move_limit(std::uint64_t limit);
  void review(std::uint64_t now, bool force_rebuild);
  EventList take_near_events();
  std::size_t rebuild(std::uint64_t now, RingShape shape);
  [[nodiscard]] RingShape shape() const {
    return {static_cast<unsigned>(width_bits_), ring_.size()};
  }

  Event* blank_ = nullptr;  ///< the first unused place in `staged_`
  Entry* next_ = nullptr;
  Entry* fast_end_ = nullptr;  ///< `run_end_`, or `next_` while `overflow_` has events
  Entry* run_end_ = nullptr;
  Entry* run_floor_ = nullptr;  ///< how far insertions may move `next_` down
  std::uint64_t horizon_ = 0;
  std::uint64_t limit_ = 0;
  std::uint64_t ring_mask_ = 0;
  std::uint64_t width_bits_ = 0;
  std::size_t stored_ = 0;  ///< events in the ring and the far lists
  std::vector<EventList> ring_;
  std::vector<std::uint64_t> occupied_;  ///< a bit for each bucket of the ring
  EventList due_;                        ///< holds the events of the run and of `overflow_`
  /// A heap of late events that were too dear to insert, keyed by their arrival number.
  std::vector<Entry> overflow_;
  QueueActivity activity_;
  std::uint64_t events_until_review_ = 256;
  ChunkPool pool_;
  BucketSorter sorter_;
  /// Pushes wait here and go to their buckets in batches. A store whose address depends on a
  /// model's arithmetic would keep the CPU from starting on the next event.
  std::array<Event, 64> staged_{};
  /// List i holds the times whose highest bit that differs from `limit_` is bit i - 1.
  std::array<EventList, 65> far_;
};

}  // namespace tickwise::detail
