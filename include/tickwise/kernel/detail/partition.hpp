#pragma once

#include <cstdint>
#include <deque>
#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <unordered_set>
#include <vector>

#include "tickwise/core/fifo.hpp"
#include "tickwise/core/prefetch.hpp"
#include "tickwise/kernel/address.hpp"
#include "tickwise/kernel/detail/envelopes.hpp"
#include "tickwise/kernel/detail/event_queue.hpp"
#include "tickwise/kernel/detail/layout.hpp"
#include "tickwise/kernel/transport.hpp"

namespace tickwise::detail {

class Partition;

/// How to deliver the events of one page of ports.
struct Handler {
  using Call = void (*)(Partition&, const Handler&, std::uint32_t slot, const Event&);

  using Prefetch = void (*)(const std::byte* cell, const Event&);

  Call call = nullptr;
  Prefetch prefetch = nullptr;
  std::byte* cells = nullptr;  ///< the group's entities in this partition
  const GroupLayout* group = nullptr;
  Port inbox = 0;
  std::uint32_t cell_size = 0;

  [[nodiscard]] const std::byte* cell(Port port) const {
    return cells + (std::size_t{port - inbox} * cell_size);
  }
};

/// The members of one group that live in one partition, side by side in memory.
class EntityStore {
 public:
  EntityStore() = default;
  EntityStore(const EntityStore&) = delete;
  EntityStore& operator=(const EntityStore&) = delete;
  virtual ~EntityStore() = default;

  /// Makes room for `count` entities, and returns a handler for each type of message.
  virtual std::vector<Handler> allocate(const GroupLayout& group, std::uint32_t count) = 0;
  virtual void build_next(Partition& partition, const GroupLayout& group, EntityId id) = 0;
  [[nodiscard]] virtual EntityId id(std::uint32_t slot) const = 0;
  [[nodiscard]] virtual void* entity(std::uint32_t slot) = 0;
  [[nodiscard]] virtual std::string waiting_for(std::uint32_t slot) const = 0;
};

/// An exception that escaped from an entity.
struct Failure {
  Ticks time;
  EntityId entity;
  std::exception_ptr cause;
};

/// A share of the entities, with their clock and pending events. One thread uses it at a time.
class alignas(lockfree::kCacheSeparation) Partition {
 public:
  Partition(const Layout& layout, std::uint32_t number);

  // For entities.

  [[nodiscard]] const Layout& layout() const { return layout_; }
  [[nodiscard]] std::uint32_t number() const { return number_; }
  [[nodiscard]] Ticks now() const { return now_; }

  template <Message M>
  [[gnu::always_inline]] void post(std::uint32_t partition, Ticks delay, EntityId sender, Port port,
                                   const M& message) {
    const Ticks time = after(delay);
    if (time <= now_ || time == Ticks::never()) [[unlikely]] {
      if (Event* const event = post_unusual(delay)) {
        event->fill(now_, sender, port, message);
      }
    } else if (partition == number_) [[likely]] {
      queue_.push(time, [&](Event& event) { event.fill(time, sender, port, message); });
    } else {
      Event& event = outboxes_[partition].events.emplace_back();
      event.fill(time, sender, port, message);
      prefetch_for_writing(reinterpret_cast<const std::byte*>(&event) + 256);
      earliest_sent_ = std::min(earliest_sent_, time);
    }
  }

  /// If an event sent now with that delay would be the next to run, moves the clock to its time and
  /// counts it, so that the caller can act on it without the queue.
  [[gnu::always_inline]] bool leap(Ticks delay) {
    const Ticks time = after(delay);
    if (time <= now_ || time >= leap_end_ || time >= stop_time_ || has_immediate_ ||
        leaps_left_ == 0 || !queue_.starts_after(time)) {
      return false;
    }
    --leaps_left_;
    now_ = time;
    return true;
  }

  template <Message M>
  void post_urgent(EntityId sender, Port port, const M& message) {
    urgent_.push().fill(now_, sender, port, message);
    has_immediate_ = true;
  }

  [[nodiscard]] const Event* upcoming(std::ptrdiff_t distance) const {
    return queue_.upcoming(distance);
  }

  /// Gives an envelope to the event that is posted next, and returns the port to post it to.
  Port seal(std::uint32_t partition, Ticks delay, Port port, Parcel parcel);
  Timer seal_timer(EntityId owner, Ticks delay, Port port);
  bool cancel(const Timer& timer);
  Parcel take_parcel() { return std::move(parcel_); }
  void call_host(std::function<void()> callback);
  void pause();

  // For the engine.

  /// Runs the factory of an entity that lives here. Call it in order of id.
  void build(const GroupLayout& group, std::uint32_t index);
  [[nodiscard]] EntityStore& store(const GroupLayout& group) const {
    return *stores_[group.number];
  }

  /// Runs at most `budget` events that come before `end`, and returns how many. Entities may leap
  /// over fewer than that many again.
  std::uint64_t run(Ticks end, std::uint64_t budget);
  /// The time of the next event here, not counting those that `outboxes` hold.
  Ticks next_time();
  /// Moves an idle clock forward.
  void wait_until(Ticks time) { now_ = std::max(now_, time); }
  void inject(const Event& event) { queue_.push(event); }

  [[nodiscard]] Ticks earliest_sent() const { return earliest_sent_; }
  /// Hands over what was sent in this window. The next window writes to the other set of batches.
  std::span<Batch> flip_outboxes();
  /// Takes in another partition's batch, and leaves it empty.
  void absorb(Batch& batch);

  /// `never`, or the end of the tick at which an entity failed or called the host, or now if one
  /// has paused the run.
  [[nodiscard]] Ticks stop_time() const { return stop_time_; }
  /// Returns whether an entity has paused the run, and lets the partition go on.
  bool take_pause();
  [[nodiscard]] bool has_host_calls() const { return !host_calls_.empty(); }
  void run_host_calls();
  /// Records the exception being handled. `kHost` stands for the kernel itself.
  void fail(EntityId entity);
  /// Of the entities that have failed, all at one tick, the lowest.
  [[nodiscard]] const std::optional<Failure>& failure() const { return failure_; }
  [[nodiscard]] std::size_t failure_count() const { return failed_.size(); }
  [[nodiscard]] std::uint64_t event_count() const { return event_count_; }

 private:
  /// A delay that is zero, negative or too long wraps to a time that is not in the future.
  [[nodiscard]] Ticks after(Ticks delay) const {
    return {static_cast<std::int64_t>(tick_of(now_) + tick_of(delay))};
  }
  /// The place for an event whose delay is zero, or null if that is infinite. Others are errors.
  Event* post_unusual(Ticks delay);
  /// False for an infinite delay. A negative one, or one that overflows, is an error.
  [[nodiscard]] bool ever_fires(Ticks delay) const;

  const Event* pop_before(Ticks end);
  const Event* pop_immediate(Ticks end);
  bool discard_if_cancelled(const Event& event);
  void prefetch_upcoming() const;
  [[nodiscard]] EntityId entity_at(Port port) const;
  template <bool Cautious>
  void dispatch(Ticks end, std::uint64_t& budget);

  Ticks now_;
  Ticks stop_time_ = Ticks::never();
  Ticks leap_end_;
  std::uint64_t leaps_left_ = 0;
  bool has_immediate_ = false;  ///< true whenever either FIFO has an event
  bool paused_ = false;
  bool prefetches_ = false;
  bool follows_pointers_ = false;
  std::uint32_t number_;
  const Layout& layout_;
  std::vector<Handler> handlers_;  ///< by page of ports
  std::vector<Batch> outboxes_;    ///< by partition
  Ticks earliest_sent_ = Ticks::never();
  EventQueue queue_;
  Fifo<Event> urgent_;
  Fifo<Event> immediate_;
  Envelopes envelopes_;
  Parcel parcel_;  ///< of the event being delivered
  std::vector<Batch> spare_outboxes_;
  std::uint64_t event_count_ = 0;
  std::deque<std::function<void()>> host_calls_;
  std::size_t cancels_since_purge_ = 0;
  std::optional<Failure> failure_;
  std::unordered_set<EntityId> failed_;
  std::vector<std::unique_ptr<EntityStore>> stores_;  ///< by group
};

}  // namespace tickwise::detail
